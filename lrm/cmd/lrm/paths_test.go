//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestCheckFiles_OutputIsInput(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("task.rm", postOfficeTask)
	s.mustRun("train -env map.txt -machine task.rm -agent q -steps 100 -save post.agent")
	s.mustRun("learn -o machine.json -moves 10 greenhouse.csv")
	s.mustRun("sweep -store store -env tmaze -agent q -machine perfect -steps 10000 -seeds 1")
	entry := testkit.Must(filepath.Glob("store/*/entry.zip"))[0]

	// In each command line, the output link.EXTENSION becomes a link to the input.
	for commandLine, input := range map[string]string{
		"collect -env map.txt link.csv":                                                "map.txt",
		"learn -o link.json greenhouse.csv":                                            "greenhouse.csv",
		"learn -start machine.json -o link.json greenhouse.csv":                        "machine.json",
		"learn -held-out greenhouse.csv -o link.json -":                                "greenhouse.csv",
		"learn -method milp -states 2 -lp link.lp greenhouse.csv":                      "greenhouse.csv",
		"draw task.rm link.svg":                                                        "task.rm",
		"draw -alphabet greenhouse.csv task.rm link.svg":                               "greenhouse.csv",
		"plot timeline greenhouse.csv link.svg":                                        "greenhouse.csv",
		"plot timeline -machine task.rm greenhouse.csv link.svg":                       "task.rm",
		"convert greenhouse.csv link.csv":                                              "greenhouse.csv",
		"convert -alphabet greenhouse.csv machine.json link.rm":                        "greenhouse.csv",
		"train -env map.txt -curve link.csv":                                           "map.txt",
		"train -env map.txt -resume link.run":                                          "map.txt",
		"train -env map.txt -machine task.rm -save-machine link.rm":                    "task.rm",
		"train -env map.txt -machine task.rm -save link.agent":                         "task.rm",
		"evaluate post.agent -trajectories link.csv":                                   "post.agent",
		"evaluate post.agent -plot link.svg":                                           "map.txt",
		"sweep -store store -env keys,map.txt -csv link.csv":                           "map.txt",
		"sweep -store store -env map.txt -variant a:-machine=task.rm -curves link.csv": "task.rm",
		"sweep -store store -env keys -plot link.svg":                                  entry,
		"runs -store store export link.lrmruns":                                        entry,
	} {
		args := strings.Fields(commandLine)
		output := args[slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "link.") })]
		before := s.readFile(input)
		for _, link := range []func(target, name string) error{os.Symlink, os.Link} {
			testkit.Must(0, link(input, output))
			s.expectError(commandLine, "would overwrite the input")
			testkit.Must(0, os.Remove(output))
		}
		if s.readFile(input) != before {
			t.Fatalf("lrm %s changed %s", commandLine, input)
		}
	}
}

func TestCheckFiles_TwoOutputsAreOneFile(t *testing.T) {
	s := newShell(t)
	testkit.Must(0, os.MkdirAll("a/b", 0o777))
	testkit.Must(0, os.Symlink("a/b", "shortcut"))
	testkit.Must(0, os.Symlink("../new.csv", "a/b/dangling.csv"))
	const commandLine = "train -env keys -agent q -steps 10 -curve a/new.csv -trajectories "
	for _, path := range []string{"a/new.csv", "./a/b/../new.csv", "shortcut/../new.csv", "shortcut/dangling.csv", testkit.Must(filepath.Abs("a/new.csv"))} {
		s.expectError(commandLine+path, "are the same file")
	}
	s.expectError("train -env keys -curve - -trajectories -", "-curve and -trajectories both write to standard output")
	s.expectError("sweep -store store -env keys -csv - -json", "-csv and -json both write to standard output")
	s.mustRun(commandLine + "new.csv")
	s.mustRun("train -env keys -agent q -steps 10 -curve " + os.DevNull + " -trajectories " + os.DevNull)
}

func TestCheckFiles_RedirectedStreams(t *testing.T) {
	s := newShell(t)
	before := s.readFile("greenhouse.csv")
	file := testkit.Must(os.OpenFile("greenhouse.csv", os.O_RDWR|os.O_APPEND, 0))
	defer file.Close()
	for commandLine, c := range map[string]console{
		"convert - greenhouse.csv":                       {stdin: file, stdout: io.Discard},
		"convert -to csv greenhouse.csv -":               {stdout: file},
		"score post.rm greenhouse.csv":                   {stdout: file},
		"train -env keys -steps 1 -curve greenhouse.csv": {stdout: file},
	} {
		var stderr strings.Builder
		c.stderr = &stderr
		if status := run(t.Context(), strings.Fields(commandLine), c); status != exitUsage || !strings.Contains(stderr.String(), "redirected") {
			t.Errorf("lrm %s: status %d, %q", commandLine, status, &stderr)
		}
	}
	if s.readFile("greenhouse.csv") != before {
		t.Error("the file changed")
	}
}

func TestCheckFiles_UnwritableOutput(t *testing.T) {
	s := newShell(t)
	testkit.Must(0, os.Mkdir("directory.json", 0o777))
	paths := []string{"missing/out.json", "directory.json", "post.rm/out.json"}
	if os.Geteuid() != 0 { // root ignores permissions
		testkit.Must(0, os.Mkdir("read-only", 0o555))
		paths = append(paths, "read-only/out.json")
	}
	for _, path := range paths {
		for _, commandLine := range []string{
			"learn greenhouse.csv -o ", "train -env keys -save ", "train -env keys -resume ", "sweep -store store -env keys -csv ",
		} {
			s.expectError(commandLine+path, "writing "+path)
		}
	}
}
