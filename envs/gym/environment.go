package gym

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"
)

// Options select a Gymnasium environment. Only ID is required.
type Options struct {
	// ID is [MODULE:]ID, as gymnasium.make takes it. It may also be FILE.py:ID, for an ID that
	// the file registers, or FILE.py:FUNCTION, for a function that returns an environment.
	ID string
	// Args are keyword arguments for gymnasium.make or the function. Each
	// value is a Python literal or JSON, or else it is passed as a string.
	Args map[string]string
	// Labels is FILE.py:FUNCTION, a labelling function, or info:KEY, an entry of
	// each step's info. Without it, every label is empty.
	Labels string
	// Render adds render_mode="rgb_array" to Args, which [Env.Render] needs.
	Render bool

	// Python is the interpreter. The default is $LRM_PYTHON, or else python3.
	Python string
	// Timeout limits each reset and step. The default is [DefaultTimeout].
	// Starting a process may take 30 seconds more.
	Timeout time.Duration
	// Output receives what Python prints, from other goroutines. If it is nil, that is discarded.
	Output io.Writer
}

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 30 * time.Second

// An Environment is a Gymnasium environment that [Load] has checked. It holds
// no process, and is safe for concurrent use.
type Environment struct {
	options     Options // with defaults applied
	description description
	directory   string // the working directory of its processes

	sources            map[string][]byte // the content of the user's modules during Load, by path
	dataDigests        map[string]digest
	fileHash, cacheKey string
}

// A description is the bridge's reply to an openRequest.
type description struct {
	ActionCount    int      `json:"action_count"`
	FeatureCount   int      `json:"feature_count"`
	IgnoredEntries []string `json:"ignored_entries"`
	PythonVersion  string   `json:"python_version"`

	// These are set only if the request had ListFiles, as that of Load does.
	EntryNames []string `json:"entry_names"`
	Sources    []string `json:"sources"`   // the user's modules
	Data       []string `json:"data"`      // the user's other files, read up to the first reset
	Libraries  []string `json:"libraries"` // the imported modules of installed packages
}

// Load creates and resets the environment in a temporary Python process, so it runs
// the code that options name. It reads the spaces, and hashes the files that were used.
// Every instance runs the user's modules as they are now: after an edit, call Load again.
func Load(ctx context.Context, options Options) (*Environment, error) {
	e := &Environment{options: options}
	if err := e.load(ctx); err != nil {
		return nil, e.wrapError(cmp.Or(ctx.Err(), err))
	}
	return e, nil
}

func (e *Environment) load(ctx context.Context) (err error) {
	if err := e.options.applyDefaults(); err != nil {
		return err
	}
	if e.directory, err = os.Getwd(); err != nil {
		return err
	}
	p, description, err := e.openProcess(ctx, 1, true)
	if err != nil {
		return err
	}
	defer p.close()
	if e.options.Render {
		if _, err := p.call(renderRequest, nil); err != nil {
			return err
		}
	}
	e.description = description
	return e.hashFiles()
}

func (o *Options) applyDefaults() (err error) {
	switch {
	case o.ID == "":
		return errors.New("the ID is empty")
	case o.Timeout < 0:
		return fmt.Errorf("the timeout is %v, but must be positive", o.Timeout)
	}
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	if o.Args = maps.Clone(o.Args); o.Args == nil {
		o.Args = map[string]string{}
	}
	if o.Render {
		o.Args["render_mode"] = "rgb_array"
	}
	if o.Python, err = exec.LookPath(cmp.Or(o.Python, os.Getenv("LRM_PYTHON"), "python3")); err != nil {
		return fmt.Errorf("no Python interpreter: %w", err)
	}
	return nil
}

func (e *Environment) wrapError(err error) error { return fmt.Errorf("gym:%s: %w", e.options.ID, err) }

// IgnoredEntries names the text entries of the observation, which the agent does not see.
func (e *Environment) IgnoredEntries() []string { return slices.Clone(e.description.IgnoredEntries) }

// Files returns the paths of the user's files that the environment and its labels depend on:
// modules outside installed packages, and other files that were read up to the first reset.
func (e *Environment) Files() []string {
	return slices.Concat(e.description.Sources, e.description.Data)
}

// FileHash returns a SHA-256, in hexadecimal, of the contents that [Environment.Files]
// had during [Load]. It does not depend on their paths.
func (e *Environment) FileHash() string { return e.fileHash }

// A digest is the SHA-256 of a file's content.
type digest [sha256.Size]byte

func (e *Environment) hashFiles() (err error) {
	e.sources = map[string][]byte{}
	sourceDigests := map[string]digest{}
	for _, path := range e.description.Sources {
		if e.sources[path], err = os.ReadFile(path); err != nil {
			return err
		}
		sourceDigests[path] = sha256.Sum256(e.sources[path])
	}
	e.dataDigests, err = computeDigests(e.description.Data)
	libraryDigests, libraryErr := computeDigests(e.description.Libraries)
	e.fileHash = hashText(combineDigests(sourceDigests), combineDigests(e.dataDigests))
	// The key includes paths, since two files may exchange their contents.
	e.cacheKey = hashText(e.options.ID, e.options.Args, e.options.Labels, e.description.PythonVersion,
		sourceDigests, e.dataDigests, combineDigests(libraryDigests))
	return cmp.Or(err, libraryErr)
}

// checkDataFiles returns an error if a data file was edited after [Load].
// A new process would read its new content under the old cache key.
func (e *Environment) checkDataFiles() error {
	for _, path := range e.description.Data {
		current, err := computeDigest(path)
		if err != nil {
			return err
		}
		if current != e.dataDigests[path] {
			return fmt.Errorf("%s was edited after the environment was loaded", path)
		}
	}
	return nil
}

func computeDigests(paths []string) (digests map[string]digest, err error) {
	digests = map[string]digest{}
	for _, path := range paths {
		if digests[path], err = computeDigest(path); err != nil {
			return nil, err
		}
	}
	return digests, nil
}

func computeDigest(path string) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return digest(hash.Sum(nil)), err
}

// combineDigests returns a hash of the digests, without their paths.
func combineDigests(digests map[string]digest) string {
	return hashText(slices.SortedFunc(maps.Values(digests), func(a, b digest) int { return slices.Compare(a[:], b[:]) }))
}

// hashText returns the SHA-256 of strings and digests, and of slices and maps of them.
// Checkpoints and saved agents store the result, so the formatting must not change.
func hashText(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", values)))
}
