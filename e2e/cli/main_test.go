// Package cli tests the commands that join a network, as real processes.
package cli

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/internal/harness/shareddata"
)

func TestMain(m *testing.M) {
	testing.Init()
	if err := flag.Set("test.parallel", "4"); err != nil { // they mostly wait, however few the cores
		panic(err)
	}
	browsertest.Main(m)
}

// A network is a server of one test's own, and a folder in which commands run.
type network struct {
	testing.TB
	link, dir string
}

func newNetwork(t *testing.T) network {
	t.Helper()
	t.Parallel()
	return startNetwork(t)
}

func startNetwork(tb testing.TB) network {
	tb.Helper()
	netns.Require(tb)
	return network{TB: tb, link: servertest.Start(tb).URL + "#secret", dir: tb.TempDir()}
}

func (n network) command(args ...string) *exec.Cmd {
	cmd := exec.Command(browsertest.Binary(n), args...)
	cmd.Dir, cmd.Env = n.dir, append(os.Environ(), "PATHCAST_NETWORK="+n.link, "PATHCAST_TOKEN=", "XDG_STATE_HOME="+filepath.Join(n.dir, ".state"))
	return cmd
}

func (n network) start(args ...string) *browsertest.Process {
	n.Helper()
	return browsertest.StartCommand(n, n.command(args...))
}

// run waits for a command to end with the given status.
func (n network) run(status int, args ...string) *browsertest.Process {
	n.Helper()
	p := n.start(args...)
	n.ends(p, status)
	return p
}

func (n network) ends(p *browsertest.Process, status int) {
	n.Helper()
	if got := p.Wait(); got != status {
		n.Fatalf("exit status %d, want %d; output:\n%.2000s", got, status, p.Stdout())
	}
}

func (n network) interrupt(p *browsertest.Process) {
	n.Helper()
	p.Interrupt()
	n.ends(p, 0)
}

func (n network) subscribe(args ...string) *browsertest.Process {
	n.Helper()
	p := n.start(append([]string{"subscribe", "--json"}, args...)...)
	p.WaitText("subscribed\n")
	return p
}

func (n network) keeper(args ...string) *browsertest.Process {
	n.Helper()
	p := n.start(append([]string{"peer"}, args...)...)
	p.WaitText("joined as ")
	return p
}

// publish writes a file and returns its receipt.
func (n network) publish(name, document string, args ...string) line {
	n.Helper()
	n.write(name, document)
	return n.lines(n.run(0, append([]string{"publish", "--json", name}, args...)...), 1)[0]
}

func (n network) write(name, content string) {
	n.Helper()
	path := filepath.Join(n.dir, name)
	n.must(os.MkdirAll(filepath.Dir(path), 0o700))
	n.must(os.WriteFile(path, []byte(content), 0o600))
}

func (n network) read(name string) string {
	n.Helper()
	data, err := os.ReadFile(filepath.Join(n.dir, name))
	n.must(err)
	return string(data)
}

// tool finds a program, or else skips the test.
func (n network) tool(name string) string {
	n.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		shareddata.Unavailable(n, err.Error())
	}
	return path
}

func (n network) must(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n network) contains(text string, wants ...string) {
	n.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			n.Fatalf("%q is missing from:\n%.2000s", want, text)
		}
	}
}

func (n network) lacks(text string, secrets ...string) {
	n.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			n.Fatalf("%q is in:\n%.2000s", secret, text)
		}
	}
}

// A line is a receipt, a failure, a notification or a gap.
type line struct {
	ID, Name, From, Published, Document, Error, Cause string
	Matched, Gap                                      json.RawMessage
	Delivered, Stored, Kept, Line, Column             int
	Mended                                            []string
	Alone, Late                                       bool
}

func (n network) parse(text string) (l line) {
	n.Helper()
	if err := json.Unmarshal([]byte(text), &l); err != nil {
		n.Fatalf("%v: %s", err, text)
	}
	return l
}

// lines waits for count lines of JSON, and wants no more than that.
func (n network) lines(p *browsertest.Process, count int) (lines []line) {
	n.Helper()
	for _, text := range p.WaitLines(count) {
		lines = append(lines, n.parse(text))
	}
	if len(lines) != count {
		n.Fatalf("want %d lines, got:\n%.2000s", count, p.Stdout())
	}
	return lines
}

// prints waits for lines with exactly these names.
func (n network) prints(p *browsertest.Process, names ...string) []line {
	n.Helper()
	lines := n.lines(p, len(names))
	if !slices.EqualFunc(lines, names, func(l line, name string) bool { return l.Name == name }) {
		n.Fatalf("want %q, got:\n%.2000s", names, p.Stdout())
	}
	return lines
}

func (n network) counts(receipt line, delivered, stored int) {
	n.Helper()
	var matched int
	if json.Unmarshal(receipt.Matched, &matched) != nil || matched != delivered+stored || receipt.Delivered != delivered || receipt.Stored != stored {
		n.Fatalf("want %d delivered and %d stored, got %+v", delivered, stored, receipt)
	}
}
