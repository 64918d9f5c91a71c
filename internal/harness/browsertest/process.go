package browsertest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/netns"
)

// A Process is a running command, whose output is kept.
type Process struct {
	tb             testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// Start runs pathcast with arguments.
func Start(tb testing.TB, args ...string) *Process {
	tb.Helper()
	return StartCommand(tb, exec.Command(Binary(tb), args...))
}

// StartCommand runs any command. Unless it is given another state directory, it has the test's.
func StartCommand(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	netns.Require(tb)
	p := &Process{tb: tb, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.stdout, &p.stderr, time.Second
	if cmd.Env = cmd.Environ(); slices.Contains(cmd.Env, stateVariable+"="+noState) {
		cmd.Env = append(cmd.Env, stateVariable+"="+StateHome(tb))
	}
	must(tb, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait reports the exit status
		close(p.exited)
	}()
	tb.Cleanup(func() {
		p.Kill()
		if text := p.Stderr(); tb.Failed() && text != "" {
			tb.Logf("%.200s said:\n%s", cmd, text[max(0, len(text)-2000):])
		}
	})
	return p
}

// Run runs pathcast to its end, which must be a success, and returns its output.
func Run(tb testing.TB, args ...string) string {
	tb.Helper()
	p := Start(tb, args...)
	if status := p.Wait(); status != 0 {
		tb.Fatalf("%.200s: exit status %d", p.cmd, status)
	}
	return p.Stdout()
}

func (p *Process) PID() int       { return p.cmd.Process.Pid }
func (p *Process) Stdout() string { return p.stdout.String() }
func (p *Process) Stderr() string { return p.stderr.String() }

// Lines returns the whole lines of standard output so far.
func (p *Process) Lines() []string {
	lines := strings.Split(p.Stdout(), "\n")
	return lines[:len(lines)-1]
}

// WaitLines waits for at least count lines of standard output, and returns them all.
func (p *Process) WaitLines(count int) []string {
	p.tb.Helper()
	p.waitFor(fmt.Sprintf("%d lines", count), func() bool { return len(p.Lines()) >= count })
	return p.Lines()
}

// WaitText waits until either output contains text.
func (p *Process) WaitText(text string) {
	p.tb.Helper()
	p.waitFor(fmt.Sprintf("%q", text), func() bool {
		return strings.Contains(p.Stderr(), text) || strings.Contains(p.Stdout(), text)
	})
}

func (p *Process) waitFor(what string, printed func() bool) {
	p.tb.Helper()
	Eventually(p.tb, func() error {
		running := p.Running()
		if printed() {
			return nil
		}
		if !running {
			p.tb.Fatalf("%.200s ended without printing %s", p.cmd, what)
		}
		return fmt.Errorf("%.200s has not printed %s", p.cmd, what)
	})
}

func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end, and returns its exit status.
func (p *Process) Wait() int {
	p.tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.tb.Fatalf("%.200s has not ended after %v", p.cmd, Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Interrupt is Ctrl-C. It returns the exit status.
func (p *Process) Interrupt() int {
	p.tb.Helper()
	must(p.tb, p.cmd.Process.Signal(os.Interrupt))
	return p.Wait()
}

// Freeze stops the process without ending it, as closing a laptop does.
func (p *Process) Freeze() {
	p.tb.Helper()
	must(p.tb, exec.Command("sh", "-c", `kill -STOP "$0"`, fmt.Sprint(p.PID())).Run())
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.exited
}

// A Server is a running `pathcast serve`.
type Server struct {
	*Process
	URL  string // ends in a slash
	args []string
}

// Serve starts a server on a free port of loopback, and waits until it can serve the peer.
func Serve(tb testing.TB, args ...string) *Server {
	tb.Helper()
	return ServeOn(tb, "127.0.0.1", args...)
}

// ServeOn is Serve on another address, such as netns.Address.
func ServeOn(tb testing.TB, host string, args ...string) *Server {
	tb.Helper()
	address := FreeAddress(tb, host)
	s := &Server{URL: "http://" + address + "/", args: append([]string{"serve", "--listen", address}, args...)}
	s.start(tb)
	return s
}

var portsGiven atomic.Int32

// FreeAddress returns host with a port that no other test can take, even while
// its server restarts: the namespace is new, and the kernel picks only higher ones.
func FreeAddress(tb testing.TB, host string) string {
	tb.Helper()
	netns.Require(tb)
	return net.JoinHostPort(host, fmt.Sprint(20000+portsGiven.Add(1)))
}

func (s *Server) start(tb testing.TB) {
	tb.Helper()
	s.Process = Start(tb, s.args...)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // and no proxy
	Eventually(tb, func() error {
		if !s.Running() {
			tb.Fatal("the server ended")
		}
		response, err := client.Get(s.URL + "pathcast.wasm")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			reason, _ := io.ReadAll(response.Body)
			tb.Fatalf("pathcast.wasm: %s: %s", response.Status, reason)
		}
		return nil
	})
}

// Restart kills the server if it runs, and starts it on the same address.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Kill()
	s.start(s.tb)
}
