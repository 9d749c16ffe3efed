//go:build unix

package gym

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A processGroup holds a command and its descendants. Its leader is a shell that kills the
// group when its standard input closes. The kernel closes that pipe however this
// process ends, so the group dies even after SIGKILL, and even if Python is hung.
// A terminal's interrupt does not reach the group, so a run can stop between steps.
type processGroup struct {
	cmd, leader *exec.Cmd
	leaderStdin io.Closer
}

// startInGroup starts cmd in a new process group.
func startInGroup(cmd *exec.Cmd) (_ *processGroup, err error) {
	g := &processGroup{cmd: cmd, leader: exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0")}
	g.leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.leaderStdin, err = g.leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.leader.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.leaderStdin.Close()
		g.wait()
		return nil, err
	}
	return g, nil
}

// kill kills every process of the group. It may be called repeatedly and concurrently.
func (g *processGroup) kill() {
	g.leaderStdin.Close()
	_ = g.cmd.Process.Kill() // in case it has left the group
}

// wait returns once the leader has killed the group.
func (g *processGroup) wait() { _ = g.leader.Wait() }

// requestTraceback makes bridge.py print its traceback and exit.
func requestTraceback(p *os.Process) { _ = p.Signal(syscall.SIGUSR1) }
