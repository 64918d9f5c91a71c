package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
)

func TestANotificationHasAllItsFields(t *testing.T) {
	n := newNetwork(t)
	n.write("queries.txt", "\uFEFF# saved on Windows\r\n\r\n/x:a\r\n/b\r\n")
	subscriber := n.subscribe("--count", "1", "--queries", "queries.txt", "--ns", "x=urn:x", "/a[. = 'é']")
	n.counts(n.publish("unwanted.xml", "<c/>"), 0, 0)
	receipt := n.publish("in/wanted.xml", "<?xml version='1.0' encoding='latin1'?><a xmlns='urn:x'>\xe9</a>", "--mode", "iterative")
	n.counts(receipt, 1, 0)
	n.ends(subscriber, 0)

	got := n.prints(subscriber, "wanted.xml")[0]
	published, err := time.Parse(time.RFC3339, got.Published)
	if err != nil || time.Since(published).Abs() > time.Hour || got.ID != receipt.ID || receipt.Alone ||
		!regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(got.From) ||
		string(got.Matched) != `["/x:a","/a[. = 'é']"]` || !strings.HasSuffix(got.Document, ">é</a>") {
		t.Errorf("got %s after %+v", subscriber.Stdout(), receipt)
	}
}

func TestCtrlCCancelsOnlyWithoutData(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	n.interrupt(n.subscribe("/a"))
	n.interrupt(n.subscribe("--data", "kept", "/a"))
	n.counts(n.publish("a.xml", "<a/>"), 0, 1)
}

func TestGivenQueriesReplaceTheStoredOnes(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	n.contains(n.run(2, "subscribe", "--data", "d").Stderr(), "no query")
	first := n.subscribe("--data", "d", "/a", "/b")
	n.contains(n.run(2, "subscribe", "--data", "d").Stderr(), "another peer is using it")
	n.interrupt(first)
	n.contains(n.run(2, "subscribe", "--data", "d", "/a[").Stderr(), "column") // and the stored ones stay
	n.counts(n.publish("b.xml", "<b/>"), 0, 1)

	second := n.subscribe("--data", "d", "/b", "/c")
	n.counts(n.publish("a.xml", "<a/>"), 0, 0)
	n.counts(n.publish("c.xml", "<c/>"), 1, 0)
	n.prints(second, "b.xml", "c.xml")
}

func TestReplacingAQueryLosesNothingThatWasPublishedForIt(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	failing := n.subscribe("--data", "d", "--exec", "false", "/a[n]")
	n.publish("1.xml", "<a><n/></a>")
	n.publish("2.xml", "<a><n/></a>")
	failing.WaitText("trying again")
	n.interrupt(failing)
	n.prints(n.run(0, "subscribe", "--json", "--data", "d", "--count", "2", "/a[n or m]"), "1.xml", "2.xml")

	n.counts(n.publish("3.xml", "<a><m/></a>"), 0, 1)
	n.counts(n.publish("4.xml", "<a><m/></a>"), 0, 1)
	n.interrupt(n.subscribe("--data", "d", "--exec", "false", "/typo"))
	mended := n.subscribe("--data", "d", "/a[n or m]")
	n.publish("5.xml", "<a><m/></a>")
	n.prints(mended, "3.xml", "4.xml", "5.xml")
}

func TestACleanExitLeavesNoneOfManySubscriptionsBehind(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	var queries, document strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&queries, "/a/b%d\n", i)
		fmt.Fprintf(&document, "<b%d/>", i)
	}
	n.write("queries.txt", queries.String())
	n.interrupt(n.subscribe("--queries", "queries.txt"))
	n.counts(n.publish("a.xml", "<a>"+document.String()+"</a>"), 0, 0)
}

// A keeper that stays up takes over a minute to be sure, which is left to the simulator.
func TestAKilledSubscriberWithoutDataIsForgotten(t *testing.T) {
	n := newNetwork(t)
	keeper := n.keeper("--data", "keeper")
	killed := n.subscribe("/a")
	n.interrupt(n.subscribe("--data", "kept", "/a"))
	killed.Kill()
	n.interrupt(keeper)
	n.keeper("--data", "keeper")
	n.counts(n.publish("a.xml", "<a/>"), 0, 1)
}

func TestCountLeavesTheRestInTheInbox(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	n.interrupt(n.subscribe("--data", "d", "/a"))
	for _, name := range []string{"in/1.xml", "in/2.xml", "in/3.xml"} {
		n.write(name, "<a/>")
	}
	n.run(0, "publish", "in")
	n.prints(n.run(0, "subscribe", "--json", "--data", "d", "--count", "1"), "1.xml")
	n.prints(n.run(0, "subscribe", "--json", "--data", "d", "--count", "2"), "2.xml", "3.xml")
}

func TestPeersTextIsOnlyText(t *testing.T) {
	n := newNetwork(t)
	plain := n.start("subscribe", "/a")
	plain.WaitText("subscribed\n")
	saving := n.subscribe("--out", "out", "--exec", "tee -a all;$(name)", "/a")

	const document = "<?xml version='1.0' encoding='latin1'?><a>\xe9&#x9b;\x7f\r2J</a>"
	for range 2 {
		cmd := n.command("publish", "--name", "../\x1b[2J$(x).xml", "-")
		cmd.Stdin = strings.NewReader(document)
		publisher := browsertest.StartCommand(t, cmd)
		n.ends(publisher, 0)
		n.contains(publisher.Stdout(), `../\x1b[2J$(x).xml: delivered to 2`)
	}
	// Only now: two that leave at once may each take the other's acknowledgement along.
	plain.WaitLines(8)
	saving.WaitLines(2)
	n.interrupt(plain)
	n.interrupt(saving)
	n.contains(plain.Stdout(), `../\x1b[2J$(x).xml`, "matched /a", `é&#x9b;\x7f\x0d2J</a>`)
	if output := plain.Stdout() + saving.Stdout(); strings.ContainsAny(output, "\x1b\x7f\r") {
		t.Errorf("a control code got out: %q", output)
	}
	n.lines(saving, 2) // the program's output is not among them
	for name, want := range map[string]string{"out/__2J__x_.xml": document, "out/__2J__x_-2.xml": document, "all;$(name)": document + document} {
		if got := n.read(name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestANotificationIsOfferedUntilItsProgramSucceeds(t *testing.T) {
	n := newNetwork(t)
	failing := n.subscribe("--data", "d", "--exec", "false", "/a")
	receipt := n.publish("a.xml", "<a/>")
	failing.WaitText("a.xml: false: exit status 1; trying again")
	n.interrupt(failing)

	retrying := n.subscribe("--data", "d", "--count", "1", "--exec", "test -e mended")
	retrying.WaitText("trying again")
	n.write("mended", "")
	n.ends(retrying, 0)
	if got := n.prints(retrying, "a.xml")[0]; got.ID != receipt.ID {
		t.Errorf("its id changed from %s to %s", receipt.ID, got.ID)
	}
}

func TestAClosedPipeLosesNothing(t *testing.T) {
	n := newNetwork(t)
	n.keeper()
	n.interrupt(n.subscribe("--data", "d", "/a"))
	n.publish("a.xml", "<a/>")

	reader, writer, err := os.Pipe()
	n.must(err)
	defer writer.Close()
	n.must(reader.Close())
	cmd := n.command("subscribe", "--data", "d")
	cmd.Stdout = writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 {
		t.Fatalf("got %v, want exit status 2", err)
	}
	n.prints(n.run(0, "subscribe", "--json", "--data", "d", "--count", "1"), "a.xml")
}

func TestAutomaton(t *testing.T) {
	n := newNetwork(t)
	n.subscribe("/a/b", "/a/c", "/a/b/c", "/a//b/c", "/a/*/c", "/a//c", "/a/*/*/c")
	graph := n.run(0, "automaton").Stdout()
	if states := regexp.MustCompile(`label="/[^"]*\\n[0-9a-f]{32}`).FindAllString(graph, -1); len(states) != 13 {
		t.Fatalf("%d states have a holder, want 13:\n%s", len(states), graph)
	}
	n.write("automaton.dot", graph)
	svg, err := exec.Command(n.tool("dot"), "-Tsvg", filepath.Join(n.dir, "automaton.dot")).Output()
	if err != nil || !bytes.Contains(svg, []byte("/a//b/c")) {
		t.Errorf("Graphviz: %v", err)
	}
}
