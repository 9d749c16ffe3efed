package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// A fileArg is a file that a command reads or writes.
type fileArg struct {
	name string // the flag or operand, for error messages
	path string // "" if the file was not requested
}

func (f fileArg) String() string {
	if f.path == stdioPath {
		return f.name + " (redirected by the shell)"
	}
	return f.name + " " + f.path
}

// printedResult is the output of a command that prints its result.
var printedResult = fileArg{"the printed result", stdioPath}

// withPrintedResult adds standard output to outputs. JSON always goes there,
// whereas text moves to standard error if another output is [stdioPath].
func withPrintedResult(outputs []fileArg, asJSON bool) []fileArg {
	switch {
	case asJSON:
		return append(outputs, fileArg{"-json", stdioPath})
	case slices.ContainsFunc(outputs, func(f fileArg) bool { return f.path == stdioPath }):
		return outputs
	}
	return append(outputs, printedResult)
}

func (f fileArg) checkMachineExtension() error {
	if format, err := formats.FormatOf(f.path); f.path != "" && (err != nil || !format.IsMachineFormat()) {
		return usageErrorf("%s %s: the name of a machine's file ends in .json, .rm, .dot or .py", f.name, f.path)
	}
	return nil
}

func (f fileArg) checkPlotExtension() error {
	if f.path != "" && !slices.Contains([]string{".png", ".svg", ".pdf"}, strings.ToLower(filepath.Ext(f.path))) {
		return usageErrorf("%s %s: the name of a picture's file ends in .png, .svg or .pdf", f.name, f.path)
	}
	return nil
}

func (f fileArg) checkNotGzip() error {
	if strings.EqualFold(filepath.Ext(f.path), ".gz") {
		return usageErrorf("%v: checkpoints and agents are already compressed, so omit the .gz", f)
	}
	return nil
}

// checkFiles returns a usage error if an output is the same file as an input or
// another output, or cannot be written. Commands call it before they start work.
func (c console) checkFiles(inputs, outputs []fileArg) error {
	for i, output := range outputs {
		if output.path == "" {
			continue
		}
		id := identifyFile(output.path, c.stdout)
		if j := slices.IndexFunc(inputs, func(input fileArg) bool { return id.equal(identifyFile(input.path, c.stdin)) }); j >= 0 {
			return usageErrorf("%v would overwrite the input %v: write to another file", output, inputs[j])
		}
		for _, other := range outputs[:i] {
			if output.path == stdioPath && other.path == stdioPath {
				return usageErrorf("%s and %s both write to standard output", other.name, output.name)
			}
			if id.equal(identifyFile(other.path, c.stdout)) {
				return usageErrorf("%v and %v are the same file: each output needs its own", other, output)
			}
		}
		if output.path != stdioPath {
			if err := formats.CheckWritable(output.path); err != nil {
				return usageErrorf("%s: %w", output.name, err)
			}
		}
	}
	return nil
}

// A fileID identifies a regular file whichever path or link leads to it. Pipes
// and devices have the zero fileID, since writing to them replaces nothing.
type fileID struct {
	info     os.FileInfo // of the file, or of its directory if the file does not exist
	baseName string      // set only if the file does not exist
}

func (id fileID) equal(other fileID) bool {
	return id.baseName == other.baseName && os.SameFile(id.info, other.info)
}

// maxSymlinkDepth bounds the resolution of a cycle of symbolic links.
const maxSymlinkDepth = 40

// identifyFile returns the identity of the file at path, or of stream if path is [stdioPath].
func identifyFile(path string, stream any) fileID {
	if path == "" {
		return fileID{}
	}
	info, err := os.Stat(path)
	if path == stdioPath {
		file, _ := stream.(*os.File)
		info, err = file.Stat() // fails if the stream is not a file
	} else if err != nil {
		return identifyNewFile(path)
	}
	if err != nil || !info.Mode().IsRegular() {
		return fileID{}
	}
	return fileID{info: info}
}

// identifyNewFile identifies a file that does not exist by its directory and name.
// It never cleans a path, because "link/.." need not be the current directory.
func identifyNewFile(path string) fileID {
	directory, name := filepath.Split(path)
	for range maxSymlinkDepth {
		target, err := os.Readlink(directory + name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = directory + target
		}
		directory, name = filepath.Split(target)
	}
	info, err := os.Stat(directory + ".")
	if err != nil {
		return fileID{}
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" { // their default file systems ignore case
		name = strings.ToLower(name)
	}
	return fileID{info, name}
}
