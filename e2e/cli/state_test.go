package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
)

// stateFolders returns the names of the folders of all networks.
func (n network) stateFolders() (names []string) {
	paths, err := filepath.Glob(filepath.Join(n.dir, ".state", "pathcast", "*", "*-*"))
	n.must(err)
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	slices.Sort(names)
	return names
}

// publishFromInput returns once the run has published first.xml, and waits for its input.
func (n network) publishFromInput(args ...string) (*browsertest.Process, io.WriteCloser) {
	n.Helper()
	n.write("first.xml", "<first/>")
	cmd := n.command(append([]string{"publish", "--json", "first.xml", "-"}, args...)...)
	input, err := cmd.StdinPipe()
	n.must(err)
	p := browsertest.StartCommand(n, cmd)
	n.lines(p, 1)
	return p, input
}

func TestRunsAreOnePublisherAndMayOverlap(t *testing.T) {
	n := newNetwork(t)
	subscriber := n.subscribe("/*")
	n.publish("1.xml", "<a/>")
	long, input := n.publishFromInput()
	n.publish("overlapping.xml", "<a/>")
	fmt.Fprint(input, "<a/>")
	n.must(input.Close())
	n.ends(long, 0)
	n.publish("2.xml", "<a/>")
	n.publish("passing.xml", "<a/>", "--no-data")

	got := n.prints(subscriber, "1.xml", "first.xml", "overlapping.xml", "stdin.xml", "2.xml", "passing.xml")
	for i, same := range []bool{true, true, false, true, true, false} {
		if (got[i].From == got[0].From) != same {
			t.Errorf("%s is from %s, and the first from %s", got[i].Name, got[i].From, got[0].From)
		}
	}
	if names := n.stateFolders(); !slices.Equal(names, []string{"publish-1", "publish-2"}) {
		t.Errorf("the state folders are %q", names)
	}
	n.contains(n.run(2, "publish", "1.xml", "--network", n.link+"s", "--timeout", "1s").Stderr(), "--alone")
}

func TestALaterRunFinishesWhatOthersLeft(t *testing.T) {
	n := newNetwork(t).openNetwork()
	subscriber := n.subscribe("--data", "s", "/a")
	names := []string{"left-1.xml", "left-2.xml"}
	var inputs []io.WriteCloser
	var runs []*browsertest.Process
	for _, name := range names {
		p, input := n.publishFromInput("--name", name, "--timeout", "5s")
		runs, inputs = append(runs, p), append(inputs, input)
	}
	// A subscriber that is frozen holds up the receipts for longer than they are waited for.
	subscriber.Freeze()
	for _, input := range inputs {
		fmt.Fprint(input, "<a/>")
		n.must(input.Close())
	}
	for _, p := range runs {
		n.ends(p, 2)
		n.contains(p.Stdout(), "a later run finishes it")
	}
	subscriber.Kill()

	elsewhere := n.openNetwork()
	stranger := elsewhere.subscribe("/a")
	elsewhere.publish("own.xml", "<a/>")
	elsewhere.prints(stranger, "own.xml")

	subscriber = n.subscribe("--data", "s")
	n.write("later.xml", "<a/>")
	later := n.run(0, "publish", "--json", "later.xml")
	n.prints(later, "later.xml")
	n.contains(later.Stderr(), "from an earlier run: left-1.xml", "from an earlier run: left-2.xml")
	n.lines(subscriber, 3)
	n.contains(subscriber.Stdout(), append(names, "later.xml")...)
	n.lacks(n.run(0, "publish", "later.xml").Stderr(), "earlier run")
}

func TestASourceIsRememberedWhicheverWatchHasIt(t *testing.T) {
	n := newNetwork(t).openNetwork()
	subscriber := n.subscribe("/a")
	watch := func(args ...string) *browsertest.Process {
		return n.start(append([]string{"watch", "--every", "20ms", "--settle", "20ms"}, args...)...)
	}
	n.write("x/old.xml", "<a/>")
	n.write("y/old.xml", "<a/>")
	both := watch("x", "y")
	both.WaitText("x: first poll")
	both.WaitText("y: first poll")
	second := watch("y", "--timeout", "1s")
	n.ends(second, 2)
	n.contains(second.Stderr(), "another watch has one of these sources")
	n.publish("cron.xml", "<a/>")
	both.Kill()

	n.write("y/y.xml", "<a/>")
	y := watch("y")
	y.WaitText("y.xml: delivered to 1")
	n.write("x/x.xml", "<a/>")
	x := watch("x")
	x.WaitText("x.xml: delivered to 1")
	n.prints(subscriber, "cron.xml", "y.xml", "x.xml")
	n.interrupt(x)
	n.interrupt(y)

	former := n.link
	n = n.openNetwork()
	subscriber = n.subscribe("/a")
	n.write("x/moved.xml", "<a/>")
	watch("x", "y", "--moved-from", former)
	n.prints(subscriber, "moved.xml")
}

func TestStateThatIsLongIdleIsRemoved(t *testing.T) {
	n := newNetwork(t)
	n.publish("a.xml", "<a/>", "--alone", "--network", n.link+"s")
	n.publishFromInput("--alone")
	n.must(filepath.WalkDir(filepath.Join(n.dir, ".state"), func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -91))
	}))
	n.publish("a.xml", "<a/>", "--alone")
	if names := n.stateFolders(); !slices.Equal(names, []string{"publish-1", "publish-2"}) {
		t.Errorf("the state folders are %q, and not just the one in use and the one just used", names)
	}
}

func TestWithoutAStateDirectoryTheWayOutIsNamed(t *testing.T) {
	n := newNetwork(t)
	n.write("a.xml", "<a/>")
	for _, home := range []string{"", filepath.Join(n.dir, "a.xml")} {
		run := func(status int, args ...string) string {
			cmd := n.command(append(args, "--alone")...)
			cmd.Env = append(cmd.Env, "XDG_STATE_HOME=", "HOME="+home)
			p := browsertest.StartCommand(t, cmd)
			n.ends(p, status)
			return p.Stderr()
		}
		n.contains(run(2, "publish", "a.xml"), "no usable state directory", "--no-data")
		n.contains(run(2, "watch", "."), "no usable state directory", "--no-data")
		run(0, "publish", "a.xml", "--no-data")
	}
}
