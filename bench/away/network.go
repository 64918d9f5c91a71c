package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/servertest"
)

// A network is a server, and a folder in which commands run.
type network struct {
	*testing.T
	link, dir string
}

func newNetwork(t *testing.T) network { return network{t, servertest.Start(t).URL, t.TempDir()} }

func (n network) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(n.Context(), browsertest.Binary(n), append(args, "--network", n.link, "--timeout", "10m")...)
	cmd.Dir = n.dir
	return cmd
}

// start leaves the command's input open, so that a publish of "-" stays.
func (n network) start(args ...string) *browsertest.Process {
	cmd := n.command(args...)
	_, err := cmd.StdinPipe()
	n.must(err)
	return browsertest.StartCommand(n, cmd)
}

func (n network) run(args ...string) {
	if status := n.start(args...).Wait(); status != 0 {
		n.Fatalf("%q: exit status %d", args, status)
	}
}

func (n network) keeper() *browsertest.Process {
	p := n.start("peer", "--data", "keeper")
	p.WaitText("joined as ")
	return p
}

func (n network) subscribe(folder string, args ...string) *browsertest.Process {
	p := n.start(append([]string{"subscribe", "--data", folder}, args...)...)
	p.WaitText("subscribed\n")
	return p
}

func (n network) write(name, content string) {
	path := filepath.Join(n.dir, name)
	n.must(os.MkdirAll(filepath.Dir(path), 0o700))
	n.must(os.WriteFile(path, []byte(content), 0o600))
}

// writeNoise fills a folder with documents that are 1 MB each when compressed.
func (n network) writeNoise(folder, root string, count int) {
	noise := make([]byte, megabyte)
	for i := range count {
		rand.Read(noise)
		n.write(fmt.Sprintf("%s/%03d.xml", folder, i), fmt.Sprintf("<%s>%s</%[1]s>", root, base64.StdEncoding.EncodeToString(noise)))
	}
}

// writeQueries writes keyword queries, of which the first matches the item of publishItem.
func (n network) writeQueries(name string, count int) {
	var queries strings.Builder
	for i := range count {
		fmt.Fprintf(&queries, "//item[mentions(title, 'word%d')]\n", i)
	}
	n.write(name, queries.String())
}

// A cost is that of one run of publish.
type cost struct {
	time, cpu    time.Duration
	sent, stored int
	matched      int
}

// publishItem counts the members' work too.
func (n network) publishItem(members ...*browsertest.Process) cost {
	n.write("item.xml", "<item><title>word0</title></item>")
	n.must(os.RemoveAll(filepath.Join(n.dir, "state")))
	cmd := n.command("publish", "--json", "item.xml")
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+filepath.Join(n.dir, "state"))
	began, cpu, sent := time.Now(), n.cpu(members...), n.sent()
	output, err := cmd.Output()
	n.must(err)
	c := cost{time: time.Since(began), cpu: n.cpu(members...) - cpu, sent: n.sent() - sent, stored: n.size("state")}
	var receipt struct{ Matched, Delivered int }
	if n.must(json.Unmarshal(output, &receipt)); receipt.Delivered != 1 {
		n.Errorf("the receipt is %s", output)
	}
	c.cpu, c.matched = c.cpu+cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), receipt.Matched
	return c
}

// number reads the first group of a pattern in a file of the kernel's.
func (n network) number(path, pattern string) int {
	text, err := os.ReadFile(path)
	n.must(err)
	found := regexp.MustCompile(pattern).FindSubmatch(text)
	if found == nil {
		n.Fatalf("%s has no %s", path, pattern)
	}
	number, err := strconv.Atoi(string(found[1]))
	n.must(err)
	return number
}

func (n network) memory(p *browsertest.Process, field string) int {
	return 1024 * n.number(fmt.Sprintf("/proc/%d/status", p.PID()), field+`:\s*(\d+) kB`)
}

func (n network) cpu(processes ...*browsertest.Process) (sum time.Duration) {
	const tick = 10 * time.Millisecond
	for _, p := range processes {
		path := fmt.Sprintf("/proc/%d/stat", p.PID())
		sum += tick * time.Duration(n.number(path, `\) (?:\S+ ){11}(\d+)`)+n.number(path, `\) (?:\S+ ){12}(\d+)`))
	}
	return sum
}

// sent counts the bytes of all packets, since the namespace is this program's own.
func (n network) sent() int { return n.number("/proc/self/net/dev", `lo:\s*(\d+)`) }

// waitIdle lets members finish summarising what they have been sent.
func (n network) waitIdle(members ...*browsertest.Process) {
	const period = 5 * time.Second
	for before := -period; n.cpu(members...)-before > period/20; time.Sleep(period) {
		before = n.cpu(members...)
	}
}

// size counts the bytes that a folder's files take on the disk.
func (n network) size(folder string) (bytes int) {
	n.must(filepath.Walk(filepath.Join(n.dir, folder), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += 512 * int(info.Sys().(*syscall.Stat_t).Blocks)
		}
		return err
	}))
	return bytes
}

func (n network) must(err error) {
	if n.Helper(); err != nil {
		n.Fatal(err)
	}
}
