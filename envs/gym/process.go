package gym

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

//go:embed bridge.py
var bridgeSource string

// A message is one of these kinds, the payload's length as a little-endian uint32, and the payload.
const (
	openRequest   = 'O'
	stepRequest   = 'S'
	renderRequest = 'R'
	errorReply    = '!'

	headerSize = 5
)

const (
	startupAllowance = 30 * time.Second // added to the timeout, for imports
	exitTimeout      = 2 * time.Second  // from a request to exit until the process is killed
)

// A process is a Python interpreter that runs bridge.py.
type process struct {
	cmd    *exec.Cmd
	group  *processGroup
	exited chan struct{} // closed once cmd and its group have exited
	output outputTail    // complete once exited is closed

	requests  *os.File
	replyPipe timeoutReader
	replies   *bufio.Reader // reads replyPipe
	buffer    []byte        // the latest request or reply
}

// openPayload is the payload of an openRequest.
type openPayload struct {
	ID            string            `json:"id"`
	Arguments     map[string]string `json:"arguments"`
	Labels        string            `json:"labels"`
	Size          int               `json:"size"`
	ListFiles     bool              `json:"list_files"`
	Sources       map[string][]byte `json:"sources"`        // by path; they override the files
	WrapperSource string            `json:"wrapper_source"` // the exported module, for its Labeler
}

// openProcess starts a process with size instances of the environment. ctx applies only until it returns.
func (e *Environment) openProcess(ctx context.Context, size int, listFiles bool) (p *process, d description, err error) {
	var wrapperSource strings.Builder
	if err := formats.EncodeMachine(&wrapperSource, lrm.OneState(), formats.Python); err != nil {
		return nil, d, err
	}
	payload, err := json.Marshal(openPayload{e.options.ID, e.options.Args, e.options.Labels, size, listFiles, e.sources, wrapperSource.String()}, json.Deterministic(true))
	if err != nil {
		return nil, d, err
	}
	if p, err = startProcess(e.options.Python, e.directory, e.options.Output); err != nil {
		return nil, d, fmt.Errorf("starting Python: %w", err)
	}
	defer context.AfterFunc(ctx, p.group.kill)()
	p.replyPipe.timeout = e.options.Timeout + startupAllowance
	// Only this request can fill the pipe. If a deadline cannot be set, the pipe is closed, and call says so.
	_ = p.requests.SetWriteDeadline(time.Now().Add(p.replyPipe.timeout))
	reply, err := p.call(openRequest, payload)
	_ = p.requests.SetWriteDeadline(time.Time{})
	p.replyPipe.timeout = e.options.Timeout
	if err == nil {
		err = json.Unmarshal(reply, &d)
	}
	if err != nil {
		p.close()
		return nil, d, err
	}
	return p, d, nil
}

func startProcess(python, directory string, output io.Writer) (_ *process, err error) {
	p := &process{cmd: exec.Command(python, "-u", "-"), exited: make(chan struct{}), output: outputTail{forward: output}}
	childRequests, requests, requestsErr := os.Pipe()
	replies, childReplies, repliesErr := os.Pipe()
	defer func() {
		childRequests.Close()
		childReplies.Close()
		if err != nil {
			requests.Close()
			replies.Close()
		}
	}()
	if err := cmp.Or(requestsErr, repliesErr); err != nil {
		return nil, err
	}
	p.requests, p.replyPipe.file, p.replies = requests, replies, bufio.NewReader(&p.replyPipe)
	p.cmd.Dir, p.cmd.ExtraFiles, p.cmd.WaitDelay = directory, []*os.File{childRequests, childReplies}, exitTimeout/2
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(bridgeSource), &p.output, &p.output
	// A fixed hash seed gives sets of strings the same order in every process. The user's own value overrides it.
	p.cmd.Env = append([]string{"PYTHONHASHSEED=0"}, p.cmd.Environ()...)
	if p.group, err = startInGroup(p.cmd); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // explainFailure reads the status from ProcessState
		p.group.kill()
		p.group.wait()
		requests.Close()
		replies.Close()
		close(p.exited)
	}()
	return p, nil
}

// call sends a request, and returns the reply's payload, which is valid until the next call.
func (p *process) call(kind byte, payload []byte) ([]byte, error) {
	p.buffer = append(binary.LittleEndian.AppendUint32(append(p.buffer[:0], kind), uint32(len(payload))), payload...)
	_, err := p.requests.Write(p.buffer)
	if err == nil {
		err = p.readBuffer(headerSize)
	}
	if err == nil {
		kind = p.buffer[0]
		err = p.readBuffer(int(binary.LittleEndian.Uint32(p.buffer[1:])))
	}
	switch {
	case err != nil:
		return nil, p.explainFailure(err)
	case kind == errorReply:
		return nil, errors.New(string(p.buffer))
	}
	return p.buffer, nil
}

func (p *process) readBuffer(size int) error {
	p.buffer = slices.Grow(p.buffer[:0], size)[:size]
	_, err := io.ReadFull(p.replies, p.buffer)
	return err
}

// explainFailure ends the process after an error on its pipes, and returns the cause with its last output.
func (p *process) explainFailure(pipeErr error) error {
	isTimeout := errors.Is(pipeErr, os.ErrDeadlineExceeded)
	if isTimeout {
		requestTraceback(p.cmd.Process)
	}
	p.close()
	cause := fmt.Sprintf("the Python process died (%v)", p.cmd.ProcessState)
	if isTimeout {
		cause = fmt.Sprintf("timeout: the Python process did not reply within %v", p.replyPipe.timeout)
	}
	if tail := bytes.TrimSpace(p.output.tail); len(tail) > 0 {
		cause += "; its last output was:\n" + strings.ToValidUTF8(string(tail), "")
	}
	return errors.New(cause)
}

// close lets the process close its environments and exit, or kills it after exitTimeout.
// It returns once the process has exited, and may be called again.
func (p *process) close() {
	p.requests.Close()
	defer time.AfterFunc(exitTimeout, p.group.kill).Stop()
	<-p.exited
}

// A timeoutReader reads a pipe, and fails with [os.ErrDeadlineExceeded] if no data arrives within timeout.
type timeoutReader struct {
	file    *os.File
	timeout time.Duration
}

// Read waits in several intervals, so that the time for which this process is suspended counts as one at most.
func (r *timeoutReader) Read(data []byte) (n int, err error) {
	const intervalCount = 10
	for range intervalCount {
		_ = r.file.SetReadDeadline(time.Now().Add(r.timeout / intervalCount)) // if the file is closed, Read says so
		if n, err = r.file.Read(data); !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

// An outputTail keeps the end of what is written to it, and forwards all of it.
type outputTail struct {
	forward io.Writer // or nil
	tail    []byte
}

const maxTailSize = 4096

func (w *outputTail) Write(data []byte) (int, error) {
	if w.forward != nil {
		_, _ = w.forward.Write(data) // a failure to show output must not stop the environment
	}
	w.tail = append(w.tail, data...)
	w.tail = w.tail[max(0, len(w.tail)-maxTailSize):]
	return len(data), nil
}
