package servertest

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/pathcast/internal/shareddata"
)

// A Process is a server that is a program of its own. It ends with its test.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}

	mu      sync.Mutex
	output  bytes.Buffer
	changed chan struct{}
}

// Tool finds a program, or else skips the test.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	shareddata.Unavailable(tb, name+" is not installed")
	return ""
}

// Run starts cmd, and shows its output if the test fails.
func Run(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{}), changed: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Stop reports the status
		close(p.exited)
	}()
	tb.Cleanup(func() {
		p.Stop()
		if tb.Failed() {
			tb.Logf("%s printed:\n%s", cmd, p.Output())
		}
	})
	return p
}

func (p *Process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.changed)
	p.changed = make(chan struct{})
	return p.output.Write(b)
}

// Output returns all that has been printed, on both streams.
func (p *Process) Output() string {
	output, _ := p.watch()
	return output
}

func (p *Process) watch() (output string, changed <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String(), p.changed
}

// Await waits until the output matches a pattern, and returns its last group.
// It is patient, since a server may have to compile the peer first.
func (p *Process) Await(tb testing.TB, pattern string) string {
	tb.Helper()
	wanted, timeout := regexp.MustCompile(pattern), time.After(3*time.Minute)
	for exited := false; ; {
		output, changed := p.watch()
		if match := wanted.FindStringSubmatch(output); match != nil {
			return match[len(match)-1]
		} else if exited {
			tb.Fatalf("%s ended without printing %s", p.cmd.Path, pattern)
		}
		select {
		case <-changed:
		case <-p.exited:
			exited = true
		case <-timeout:
			tb.Fatalf("%s did not print %s", p.cmd.Path, pattern)
		}
	}
}

// Stop asks the process to end, kills it if it will not, and says how it ended.
func (p *Process) Stop() *os.ProcessState {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
	kill := time.AfterFunc(15*time.Second, func() { _ = p.cmd.Process.Kill() })
	defer kill.Stop()
	<-p.exited
	return p.cmd.ProcessState
}
