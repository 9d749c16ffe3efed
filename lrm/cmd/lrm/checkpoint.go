package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// A checkpointFile is the file that -resume names.
type checkpointFile struct {
	path   string // "" if there is no -resume
	header checkpointHeader
	// acceptEdits lets a run resume with other Python files than the checkpoint had.
	acceptEdits bool
}

func (f checkpointFile) save(session *train.Session) error {
	if f.path == "" {
		return nil
	}
	return formats.WriteFile(f.path, func(w io.Writer) error {
		_, err := io.WriteString(w, f.header.encode())
		return errors.Join(err, session.Save(w))
	})
}

// resume returns the saved session, or nil if the file does not exist.
func (f checkpointFile) resume(inputs trainInputs) (*train.Session, error) {
	file, err := os.Open(f.path)
	if f.path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, errors.Unwrap(err) // the caller adds the path
	}
	defer file.Close()
	r := bufio.NewReader(file)
	line, _ := r.ReadString('\n') // after a read error, the line fails to decode
	stored, err := decodeCheckpointHeader(line)
	if err != nil {
		return nil, err
	}
	storedFlags := stored.encodeFlags()
	for i, current := range f.header.encodeFlags() {
		if current != storedFlags[i] {
			return nil, fmt.Errorf("the checkpoint is of another run: it has %s, but this run has %s", storedFlags[i], current)
		}
	}
	if stored.pythonFiles != f.header.pythonFiles && !f.acceptEdits {
		return nil, errors.New("the Python files of the environment or its labels have changed since the checkpoint: " +
			"use another -resume file to start again, or add -accept-edits to continue this run with them")
	}
	session, err := train.Resume(r, inputs.newEnv, inputs.newAgent, inputs.config)
	if err != nil {
		return nil, addFlagName(err)
	}
	return session, nil
}

// mismatchedSetting finds the setting in an error of [train.Resume].
var mismatchedSetting = regexp.MustCompile(`\bSettings\.([\w.]+) is `)

// addFlagName prefixes an error of [train.Resume] with the flag of the setting that differs, if it names one.
func addFlagName(err error) error {
	match := mismatchedSetting.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	name := "set " + match[1]
	for _, f := range settingFlags {
		if slices.Contains(f.settings, match[1]) {
			name = f.name
		}
	}
	return fmt.Errorf("the checkpoint is of another run: -%s differs: %w", name, err)
}
