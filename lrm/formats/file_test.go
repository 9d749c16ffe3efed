package formats_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func writeTextFile(path, text string) error {
	return formats.WriteFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func listFileNames(directory string) (names []string) {
	for _, entry := range testkit.Must(os.ReadDir(directory)) {
		names = append(names, entry.Name())
	}
	return names
}

func TestCheckWritable_AgreesWithWriteFile(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(0, os.WriteFile("existing", []byte("old"), 0o600))
	testkit.Must(0, os.WriteFile("read-only", []byte("old"), 0o400))
	testkit.Must(0, os.Mkdir("read-only-directory", 0o500))
	isRoot := os.Geteuid() == 0 // root ignores permissions
	for path, expected := range map[string]bool{
		"new":                     true,
		"existing":                true,
		os.DevNull:                true,
		"read-only":               isRoot,
		"read-only-directory/new": isRoot,
		"":                        false,
		".":                       false,
		"missing/":                false,
		"missing/new":             false,
		"missing/../new":          false,
		"existing/new":            false,
		strings.Repeat("n", 300):  false,
	} {
		snapshot := func() string {
			content, _ := os.ReadFile(path) // most of the paths do not exist
			return fmt.Sprint(listFileNames("."), listFileNames("read-only-directory"), string(content))
		}
		before := snapshot()
		checkErr := formats.CheckWritable(path)
		if after := snapshot(); after != before {
			t.Errorf("CheckWritable(%q) changed %s to %s", path, before, after)
		}
		if writeErr := writeTextFile(path, "new"); (checkErr == nil) != expected || fmt.Sprint(checkErr) != fmt.Sprint(writeErr) {
			t.Errorf("%q: CheckWritable returned %v and WriteFile %v, expected writable = %t", path, checkErr, writeErr, expected)
		}
	}
}

func TestWriteFile_RemovesTemporaryFileOfKilledProcess(t *testing.T) {
	const variable = "LRM_TEST_BLOCKED_WRITE"
	if path := os.Getenv(variable); path != "" { // the child process blocks in mid-write
		testkit.Must(0, formats.WriteFile(path, func(io.Writer) error {
			fmt.Println("writing")
			_, err := io.ReadAll(os.Stdin)
			return err
		}))
		return
	}
	directory := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+filepath.Join(directory, "child"))
	defer testkit.Must(child.StdinPipe()).Close()
	output := bufio.NewReader(testkit.Must(child.StdoutPipe()))
	testkit.Must(0, child.Start())
	testkit.Must(output.ReadString('\n'))

	testkit.Must(0, writeTextFile(filepath.Join(directory, ".first"), ""))
	if names := listFileNames(directory); len(names) != 2 {
		t.Errorf("got %q, expected .first and the temporary file of the live process", names)
	}
	testkit.Must(0, child.Process.Kill())
	_ = child.Wait() // it reports the kill
	testkit.Must(0, writeTextFile(filepath.Join(directory, "second"), ""))
	if names, expected := listFileNames(directory), []string{".first", "second"}; !slices.Equal(names, expected) {
		t.Errorf("got %q, expected %q", names, expected)
	}
}

func TestWriteFile_ConcurrentWritesInOneDirectory(t *testing.T) {
	directory := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for range 25 {
				if err := writeTextFile(filepath.Join(directory, fmt.Sprint(writer)), "text"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if names := listFileNames(directory); len(names) != 8 {
		t.Errorf("got %q, expected 8 files", names)
	}
}
