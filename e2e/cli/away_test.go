package cli

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

// noise returns a document that has so many bytes when it is compressed.
func noise(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return "<a>" + base64.StdEncoding.EncodeToString(random) + "</a>"
}

// subscribeAndLeave makes a subscriber to /a that is away.
func (n network) subscribeAndLeave(folder string) {
	n.Helper()
	n.interrupt(n.subscribe("--data", folder, "/a"))
}

// returnsTo has a subscriber come back, and wants just these documents, all late or none.
func (n network) returnsTo(folder string, late bool, names ...string) {
	n.Helper()
	p := n.subscribe("--data", folder)
	n.prints(p, names...)
	n.interrupt(p)
	for _, got := range n.prints(p, names...) {
		if got.Late != late {
			n.Errorf("%s: late is %t", got.Name, got.Late)
		}
	}
}

// waitUntilKept looks into the store of a peer that is running.
func (n network) waitUntilKept(folder, name string) {
	n.Helper()
	browsertest.Eventually(n, func() error {
		if !strings.Contains(n.read(folder+"/peer.db"), name) {
			return fmt.Errorf("%s lacks %s", folder, name)
		}
		return nil
	})
}

func TestASubscriberOfWhomNobodyKnewCatchesUp(t *testing.T) {
	n := newNetwork(t)
	n.subscribeAndLeave("s")
	n.subscribe("--data", "stranger", "/other")
	n.counts(n.publish("missed.xml", "<a/>"), 0, 0)
	n.counts(n.publish("unwanted.xml", "<b/>"), 0, 0)
	n.returnsTo("s", true, "missed.xml")

	n.counts(n.publish("mail.xml", "<a/>"), 0, 1)
	n.returnsTo("s", false, "mail.xml")
}

func TestWhatWasPublishedAloneIsPassedAlong(t *testing.T) {
	n := newNetwork(t)
	n.subscribeAndLeave("s")
	if receipt := n.publish("alert.xml", "<a/>", "--alone", "--data", "lone"); !receipt.Alone || receipt.Kept != 1 {
		t.Fatalf("the receipt is %+v", receipt)
	}
	lone := n.subscribe("--data", "lone", "/other")
	carrier := n.subscribe("--data", "carrier", "/other")
	n.waitUntilKept("carrier", "alert.xml")
	n.interrupt(lone)
	n.interrupt(carrier)

	n.subscribe("--data", "carrier")
	n.returnsTo("s", true, "alert.xml")
}

// A private network is the same on any server, so two servers split it.
func TestWhatTheOtherSideOfASplitPublishedArrives(t *testing.T) {
	n := newNetwork(t)
	other := n.withLink(n.openNetwork().link + "#secret")
	stranger := other.subscribe("--data", "stranger", "/other")
	s := n.subscribe("--data", "s", "/a")
	other.counts(other.publish("there.xml", "<a/>"), 0, 0)
	n.counts(n.publish("here.xml", "<a/>"), 1, 0)
	other.interrupt(stranger)

	n.subscribe("--data", "stranger")
	if got := n.prints(s, "here.xml", "there.xml"); got[0].Late || !got[1].Late {
		t.Errorf("it got %+v", got)
	}
}

// bench/away has this at full size, with the peers' memory.
func TestADiskHasADocumentOnceHoweverManyAreAway(t *testing.T) {
	const away = 5
	n := newNetwork(t)
	keeper := n.keeper("--data", "keeper")
	for i := range away {
		n.subscribeAndLeave(fmt.Sprint(i))
	}
	const size = 1 << 20
	n.counts(n.publish("large.xml", noise(size)), 0, away)
	for i := range away {
		n.returnsTo(fmt.Sprint(i), false, "large.xml")
	}
	n.interrupt(keeper)
	// Its free pages are zeros, and the rest but for the document is next to nothing.
	if used := len(strings.ReplaceAll(n.read("keeper/peer.db"), "\x00", "")); used < size*9/10 || used > 2*size {
		t.Errorf("the keeper has %d bytes for a document of %d", used, size)
	}
}

// Peers without storage have room for 32 MiB, the least of all.
func TestANoisyPublishersDocumentsGoFirstAndLeaveAGap(t *testing.T) {
	const noisy = 12
	n := newNetwork(t)
	n.subscribe("/other")
	n.subscribeAndLeave("s")
	n.publish("quiet.xml", "<a/>", "--no-data")
	large := noise(3 << 20)
	for i := range noisy {
		n.write(fmt.Sprintf("noisy/%02d.xml", i), large)
	}
	n.run(0, "publish", "--no-data", "noisy")

	s := n.subscribe("--data", "s")
	last := fmt.Sprintf("%02d.xml", noisy-1)
	s.WaitText(last)
	before, _, _ := strings.Cut(s.Stdout(), last)
	s.WaitLines(strings.Count(before, "\n") + 1)
	n.interrupt(s)
	got := n.lines(s, len(s.Lines()))
	var gap struct{ Missing int }
	if got[0].Name != "quiet.xml" || json.Unmarshal(got[1].Gap, &gap) != nil || gap.Missing+len(got[2:]) != noisy {
		t.Fatalf("it got %s, the gap %s and %d more", got[0].Name, got[1].Gap, len(got[2:]))
	}
	for i, l := range got[2:] {
		if want := fmt.Sprintf("%02d.xml", gap.Missing+i); filepath.Base(l.Name) != want {
			t.Errorf("it got %q in place of %s", l.Name, want)
		}
	}
}

func TestStoredMeansOnADisk(t *testing.T) {
	n := newNetwork(t)
	inMemory := n.subscribe("/other")
	n.subscribeAndLeave("s")
	if r := n.publish("memory.xml", "<a/>", "--no-data"); string(r.Matched) != "1" || r.Stored != 0 || r.Kept != 0 {
		t.Fatalf("with no disk the receipt is %+v", r)
	}
	n.contains(n.run(0, "publish", "--no-data", "memory.xml").Stdout(), "only in memory for 1 away")
	n.returnsTo("s", false, "memory.xml", "memory.xml")

	onDisk := n.subscribe("--data", "member", "/other")
	if r := n.publish("disk.xml", "<a/>", "--no-data"); r.Stored != 1 || r.Kept != 1 {
		t.Fatalf("with one disk the receipt is %+v", r)
	}
	onDisk.Kill()
	inMemory.Kill()
	n.subscribe("--data", "member")
	n.returnsTo("s", false, "disk.xml")
}

func TestMailOfManyRunsComesInTheOrderOfPublication(t *testing.T) {
	n := newNetwork(t)
	n.subscribe("--data", "member", "/other")
	n.subscribeAndLeave("s")
	var names []string
	for i := range 8 {
		names = append(names, fmt.Sprintf("%d.xml", i))
		if i%4 == 0 {
			n.publish(names[i], "<a/>")
		} else {
			n.publish(names[i], "<a/>", "--no-data") // each is another publisher
		}
	}
	n.returnsTo("s", false, names...)
}

func TestStoresThatArePutBackFromABackupLoseNothing(t *testing.T) {
	n := newNetwork(t)
	n.subscribe("--data", "member", "/other")
	backUp := func(folder string) (restore func()) {
		saved := n.read(folder + "/peer.db")
		return func() { n.write(folder+"/peer.db", saved) }
	}
	s := n.subscribe("--data", "s", "/a")
	n.publish("1.xml", "<a/>", "--data", "publisher")
	restore := backUp("publisher")
	n.publish("2.xml", "<a/>", "--data", "publisher")
	restore()
	n.counts(n.publish("3.xml", "<a/>", "--data", "publisher"), 1, 0)
	n.prints(s, "1.xml", "2.xml", "3.xml")
	n.interrupt(s)

	restore = backUp("s")
	n.publish("4.xml", "<a/>", "--data", "publisher")
	n.returnsTo("s", false, "4.xml")
	restore()
	n.publish("5.xml", "<a/>", "--data", "publisher")
	n.prints(n.subscribe("--data", "s"), "4.xml", "5.xml")
}
