package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

// Commands would inherit what the tests ignore, as under nohup. A signal that
// the tests catch is the default again in a command.
func init() {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
}

func TestAHangUpEndsACommandCleanlyUnlessUnderNohup(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	plain, immune := n.command("subscribe", "/a"), n.command("subscribe", "/a")
	immune.Path, immune.Args = n.tool("nohup"), append([]string{"nohup"}, immune.Args...)
	var processes []*browsertest.Process
	for _, cmd := range []*exec.Cmd{immune, plain} {
		p := browsertest.StartCommand(t, cmd)
		p.WaitText("subscribed\n")
		n.must(cmd.Process.Signal(syscall.SIGHUP))
		processes = append(processes, p)
	}
	n.ends(processes[1], 0)
	n.counts(n.publish("a.xml", "<a/>"), 1, 0)
	n.interrupt(processes[0])
}

// startUnread starts a subscriber that is stuck in printing a long document.
func (n network) startUnread(args ...string) (cmd *exec.Cmd, output io.Closer) {
	n.Helper()
	reader, writer, err := os.Pipe()
	n.must(err)
	defer writer.Close()
	cmd = n.command(append([]string{"subscribe", "/a"}, args...)...)
	cmd.Stdout, cmd.Stderr = writer, writer
	n.must(cmd.Start())
	n.Cleanup(func() { _ = cmd.Process.Kill(); reader.Close() }) // it may have ended
	lines := bufio.NewScanner(reader)
	await := func(text string) {
		for !strings.Contains(lines.Text(), text) {
			if !lines.Scan() {
				n.Fatalf("it ended without printing %q", text)
			}
		}
	}
	await("subscribed")
	n.publish("long.xml", "<a>"+strings.Repeat("x", 1<<20)+"</a>")
	await("matched /a")
	return cmd, reader
}

func TestASubscriberLeavesCleanlyWhateverBecomesOfItsOutput(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	for _, gone := range []bool{true, false} {
		cmd, output := n.startUnread()
		n.must(cmd.Process.Signal(syscall.SIGHUP))
		if gone {
			n.must(output.Close())
		}
		// The failed write may be noticed before the signal.
		if err := cmd.Wait(); err != nil && (!gone || cmd.ProcessState.ExitCode() != 2) {
			t.Errorf("with its output gone (%v): %v", gone, err)
		}
		n.counts(n.publish("a.xml", "<a/>"), 0, 0)
	}
}

func TestOnlyASecondCtrlCKills(t *testing.T) {
	t.Parallel()
	for repeated, want := range map[os.Signal]int{syscall.SIGTERM: 0, syscall.SIGHUP: 0, syscall.SIGINT: -1} {
		t.Run(repeated.String(), func(t *testing.T) {
			n := newNetwork(t)
			// The program outlasts the first signal, and so makes the ending slow.
			cmd := n.command("subscribe", "--exec", `sh -c 'trap "" INT; echo running; exec sleep 3'`, "/a")
			p := browsertest.StartCommand(t, cmd)
			p.WaitText("subscribed\n")
			n.publish("a.xml", "<a/>")
			p.WaitText("running")
			browsertest.Eventually(t, func() error {
				if cmd.Process.Signal(repeated) == nil {
					return io.ErrNoProgress
				}
				return nil
			})
			n.ends(p, want)
		})
	}
}
