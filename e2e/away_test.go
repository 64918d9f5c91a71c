package e2e

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

//go:embed testdata/tab.js
var tabScript string

// A person has a browser profile, and in it at most one tab, which runs the module and no page.
type person struct {
	*browsertest.Tab
	t       *testing.T
	profile *browsertest.Browser
	server  string
}

func newPeople(t *testing.T, server string, count int) (people []*person) {
	browser := browsertest.Launch(t)
	for range count {
		people = append(people, &person{t: t, profile: browser.NewProfile(), server: server})
	}
	return people
}

// openTab runs some scripts, and then joins.
func (p *person) openTab(scripts ...string) {
	p.t.Helper()
	p.Tab = p.profile.Open(p.server + "icon.svg")
	p.Run(tabScript)
	for _, script := range scripts {
		p.Run(script)
	}
	p.Run("enter", p.server+"#secret")
	p.WaitFor(`network.status().state === "connected"`)
}

func (p *person) subscribe(xpath string) {
	p.t.Helper()
	p.Run(`async (xpath) => void (await network.subscribe(xpath))`, xpath)
}

type tabReceipt struct {
	Matched, Delivered, Stored int
	Alone                      bool
}

func (p *person) publish(name string) tabReceipt {
	p.t.Helper()
	return browsertest.Eval[tabReceipt](p.Tab, `(name) => network.publish("<a/>", { name })`, name)
}

func (p *person) waitInbox(want string) {
	p.t.Helper()
	browsertest.Eventually(p.t, func() error {
		if got := browsertest.Eval[string](p.Tab, "inbox()"); got != want {
			return fmt.Errorf("the inbox has %q, want %q", got, want)
		}
		return nil
	})
}

func TestThreeTabsOfWhichAtMostTwoAreOpen(t *testing.T) {
	t.Parallel()
	people := newPeople(t, browsertest.Serve(t).URL, 3)
	ann, bob, cy := people[0], people[1], people[2]
	for _, p := range []*person{cy, bob} {
		p.openTab()
		p.subscribe("/a")
		p.Close()
	}
	ann.openTab()
	ann.subscribe("/a")
	if receipt := ann.publish("1"); receipt != (tabReceipt{Matched: 1, Delivered: 1, Alone: true}) {
		t.Fatalf("the receipt of a lone tab is %+v", receipt)
	}

	bob.openTab()
	bob.waitInbox("1(late)")
	bob.publish("2")
	ann.Kill()

	// Bob brings what Ann published, whom Cy has never met.
	cy.openTab()
	cy.waitInbox("1(late) 2(late)")
	bob.Close()
	cy.publish("3")

	ann.openTab()
	ann.waitInbox("1 2 3")
	cy.Close()
	ann.publish("4")

	bob.openTab()
	bob.waitInbox("1(late) 2 3 4")
	ann.Close()
	bob.publish("5")
	cy.openTab()
	cy.waitInbox("1(late) 2(late) 3 4 5")
	bob.waitInbox("1(late) 2 3 4 5")
	bob.Close()
	ann.openTab()
	ann.waitInbox("1 2 3 4 5")
}

func TestWrongClocksAndABackupLoseNothing(t *testing.T) {
	t.Parallel()
	people := newPeople(t, browsertest.Serve(t).URL, 3)
	ahead, reader, writer := people[0], people[1], people[2]
	ahead.openTab("setClock(40 * 24)")
	ahead.subscribe("/a")
	reader.openTab()
	reader.subscribe("/a")
	reader.Close()

	writer.openTab()
	writer.publish("1")
	backup := browsertest.Eval[any](writer.Tab, "backUp()")
	writer.Close()
	writer.openTab("setClock(1)")
	writer.publish("2")
	ahead.publish("3")
	writer.Close()
	reader.openTab()
	reader.waitInbox("1 2 3")

	writer.openTab(call("restore", backup))
	if receipt := writer.publish("4"); receipt.Delivered != 2 {
		t.Errorf("after the backup the receipt is %+v", receipt)
	}
	reader.waitInbox("1 2 3 4")
	ahead.waitInbox("1 2 3 4")
}

// The stalled tab still sends its heartbeats, and is a holder of every key.
func TestATabThatTakesNothingStopsNobody(t *testing.T) {
	t.Parallel()
	people := newPeople(t, browsertest.Serve(t).URL, 3)
	stalled, reader, writer := people[0], people[1], people[2]
	for _, p := range people {
		p.openTab()
	}
	stalled.subscribe("/a")
	reader.subscribe("/a")
	stalled.Run("stallStorage()")
	if receipt := writer.publish("1"); receipt != (tabReceipt{Matched: 2, Delivered: 1, Stored: 1}) {
		t.Errorf("the receipt is %+v", receipt)
	}
	writer.subscribe("/b")
	writer.publish("2")
	reader.waitInbox("1 2")
	stalled.WaitFor(`network.status().trouble === "storage"`)
	stalled.Run("resumeStorage()")
	stalled.waitInbox("1 2")
}

func call(function string, argument any) string {
	encoded, _ := json.Marshal(argument) // it was JSON before
	return fmt.Sprintf("%s(%s)", function, encoded)
}
