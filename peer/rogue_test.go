package peer

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/handshake"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/rogue"
	"example.com/pathcast/peer/internal/storage"
	"example.com/pathcast/peer/internal/wire"
)

var flood = flag.Bool("flood", false, "also fill a member's quota at a real host, which takes minutes and gigabytes")

// A club is a group whose host and honest members are real processes.
type club struct {
	*testing.T
	owner, data string // the link, and the host's folder
}

// A device is a person's link and data folder, with its keys.
type device struct {
	*club
	Config
	id   ring.ID
	keys *rogue.Member
}

func newClub(t *testing.T) *club {
	t.Parallel()
	data := t.TempDir()
	host := browsertest.Start(t, "host", "--data", data, "--listen", browsertest.FreeAddress(t, "127.0.0.1"))
	return &club{T: t, owner: host.WaitLines(1)[0], data: data}
}

func (c *club) invite(name, role string) device {
	link := strings.TrimSpace(browsertest.Run(c, "invite", name, "--role", role, "--network", c.owner))
	d := device{club: c, Config: Config{Link: link, Data: c.TempDir()}}
	at, err := parseLink(link)
	check(c.T, err)
	place, err := placeOf(d.Config, at)
	check(c.T, err)
	store, seed, err := storage.Open(place)
	check(c.T, errors.Join(err, store.Close()))
	d.id, d.keys = seed.ID(), rogue.New(handshake.Name(at.secret), seed, at.group.Pass)
	return d
}

func (d device) start(args ...string) *browsertest.Process {
	return browsertest.Start(d.T, append(args, "--json", "--network", d.Link, "--data", d.Data)...)
}

func (d device) subscribe(xpath string) *browsertest.Process {
	p := d.start("subscribe", xpath)
	p.WaitText("subscribed\n")
	return p
}

func (d device) publish(name string) *browsertest.Process {
	path := filepath.Join(d.TempDir(), name)
	check(d.T, os.WriteFile(path, []byte("<a/>"), 0o600))
	return d.start("publish", path)
}

// wantLines waits for receipts or notifications, and checks all that a process has printed.
func (c *club) wantLines(p *browsertest.Process, want ...string) {
	c.Helper()
	got := convert(p.WaitLines(len(want)), func(text string) string {
		var line struct {
			Name, Author      string
			Delivered, Stored int
			Late              bool
		}
		if check(c.T, json.Unmarshal([]byte(text), &line)); line.Author == "" {
			return fmt.Sprintf("%d delivered, %d stored", line.Delivered, line.Stored)
		}
		return fmt.Sprintf("%s by %s, late %t", filepath.Base(line.Name), line.Author, line.Late)
	})
	equal(c.T, got, fmt.Sprint(want))
}

// A villain is a real peer on whose links the test sends what its core never would.
type villain struct {
	device
	peer *Peer
}

func (d device) turnRogue(links int) villain {
	v := villain{d, joined(d.T, d.Config)}
	waitUntil(d.T, v.peer, func(s Status) bool { return s.Links >= links && s.Neighbours >= links })
	return v
}

func (v villain) links() (all []*attempt) {
	v.peer.input(func() { all = slices.Collect(maps.Values(v.peer.links)) })
	return all
}

// goDeaf takes the links from its core, which then neither hears, passes on nor hangs up. They stay open.
func (v villain) goDeaf() (kept []*attempt) {
	v.peer.input(func() {
		kept = slices.Collect(maps.Values(v.peer.links))
		clear(v.peer.links)
	})
	v.Cleanup(func() {
		for _, link := range kept {
			link.Abort()
		}
	})
	return kept
}

func (v villain) send(messages []wire.Routable) {
	for _, m := range messages {
		for _, link := range v.links() {
			link.Send(v.keys.Frame(m), false)
		}
	}
}

// publishAs reaches the host too, which is one of those at the other end of a link.
func (v villain) publishAs(person device, name string) {
	to := convert(v.links(), func(link *attempt) ring.ID { return link.peer })
	v.send(v.keys.Publish(name, "<a/>", person.keys, time.Now(), to))
}

// search is answered on each link after all that was sent before it.
func (v villain) search() (names []string) {
	for hit, err := range v.peer.Search(patient(v.T), Search{}) {
		check(v.T, err)
		names = append(names, filepath.Base(hit.Name))
	}
	return names
}

func (v villain) records() (held []wire.Record) {
	entries, err := v.peer.store.Scan(core.StatePrefix + "record/")
	check(v.T, err)
	for _, entry := range entries {
		var record wire.Record
		if check(v.T, wire.Unmarshal(entry.Value, &record)); record.Kind != wire.TransitionRecord {
			held = append(held, record)
		}
	}
	return held
}

func TestAReaderCannotPublishInAnyName(t *testing.T) {
	c := newClub(t)
	pat, sam := c.invite("Pat", "publisher"), c.invite("Sam", "reader")
	pat.subscribe("/other")
	inbox := sam.subscribe("/a")
	rae := c.invite("Rae", "reader").turnRogue(3)
	rae.publishAs(rae.device, "by a reader")
	rae.publishAs(pat, "as Pat")
	equal(t, rae.search(), "[]")

	pam := c.invite("Pam", "publisher").turnRogue(4)
	pam.publishAs(pat, "as Pat")
	pam.publishAs(pam.device, "allowed")
	browsertest.Eventually(t, func() error { // the host keeps it only once it has checked it
		if found := pam.search(); len(found) == 0 {
			return errors.New("nothing is kept")
		}
		return nil
	})
	c.wantLines(inbox, "allowed by Pam, late false")
	if kept := strings.TrimSpace(browsertest.Run(t, "catalogue", "--json", "--network", c.owner)); strings.Count(kept, "\n") > 0 || !strings.Contains(kept, `"count":1,`) {
		t.Errorf("the history has %s", kept)
	}
}

func TestAMemberCannotCancelReplaceOrAcknowledgeForAnother(t *testing.T) {
	c := newClub(t)
	pat, sam := c.invite("Pat", "publisher"), c.invite("Sam", "reader")
	rae := c.invite("Rae", "reader").turnRogue(1)
	sam.subscribe("/a").Interrupt()
	first := pat.publish("first")
	c.wantLines(first, "0 delivered, 1 stored")
	first.Wait()
	victims := rae.records()
	equal(t, convert(victims, func(r wire.Record) bool { return r.Kind == wire.PointerRecord || r.Kind == wire.SubscriptionRecord }), "[true true]")
	for _, victim := range victims {
		rae.send(rae.keys.Overwrite(victim, append(convert(rae.links(), func(link *attempt) ring.ID { return link.peer }), rae.id)))
	}
	equal(t, rae.search(), "[first]")
	second := pat.publish("second")
	c.wantLines(second, "0 delivered, 1 stored")
	second.Wait()
	if slices.ContainsFunc(rae.records(), func(r wire.Record) bool { return r.Kind == wire.Tombstone }) {
		t.Error("a holder has taken a tombstone")
	}
	inbox := sam.subscribe("/a")
	c.wantLines(inbox, "first by Pat, late false", "second by Pat, late false")

	box := newMailbox()
	subscribe(t, rae.peer, "/a", box.handle)
	inbox.Freeze()
	third := pat.publish("third")
	var id wire.PublicationID
	index := (<-box).Index
	rae.peer.input(func() { id = rae.peer.inbox.Find(index).Entry.Publication })
	rae.send(rae.keys.Acknowledge(id, sam.keys))
	c.wantLines(third, "1 delivered, 1 stored")
}

func TestARemovedMemberCanKeepNoLinkAndOpenNone(t *testing.T) {
	c := newClub(t)
	pat, sam, eve := c.invite("Pat", "publisher"), c.invite("Sam", "reader"), c.invite("Eve", "publisher")
	inbox := sam.subscribe("/a")
	present := eve.turnRogue(2)
	kept := present.goDeaf()
	browsertest.Run(t, "remove", "Eve", "--network", c.owner)
	browsertest.Eventually(t, func() error {
		if slices.ContainsFunc(kept, func(link *attempt) bool { return link.Send(wire.Append(nil, new(wire.Ping)), false) }) {
			return errors.New("a link is still open")
		}
		return nil
	})
	check(t, present.peer.Leave(patient(t)))

	// With a new store it knows nothing, and publishes on each link from the moment that it opens.
	eve.Data = t.TempDir()
	back := villain{eve, opened(t, eve.Config)}
	for ctx := patient(t); back.peer.Status().Trouble != CodeRemoved; check(t, ctx.Err()) {
		back.publishAs(eve, "after its removal")
	}
	c.wantLines(pat.publish("later"), "1 delivered, 0 stored")
	c.wantLines(inbox, "later by Pat, late false")
}

func TestARemovalIsNotDoneWhenOnlyTheRemovedHasHeardOfIt(t *testing.T) {
	link, err := NewGroup(newNetwork(t), "Olga")
	check(t, err)
	owner := joined(t, Config{Link: link})
	members := map[string]*Peer{}
	for _, name := range []string{"Sam", "Eve"} {
		link, err := owner.Invite(patient(t), name, Reader)
		check(t, err)
		members[name] = joined(t, Config{Link: link})
	}
	for _, p := range []*Peer{owner, members["Eve"]} {
		waitUntil(t, p, func(s Status) bool { return s.Links == 2 })
	}
	villain{device{club: &club{T: t}}, members["Eve"]}.goDeaf()
	sam := members["Sam"].core.ID()
	owner.input(func() {
		for id, link := range owner.links {
			if link.peer == sam {
				owner.forget(id)
				link.Abort()
			}
		}
	})
	check(t, owner.Remove(patient(t), "Eve"))
	equal(t, members["Sam"].Members(), "[{Olga admin true} {Sam reader false}]")
}

func TestRemoveFailsWhenOnlyTheRemovedIsThere(t *testing.T) {
	link, err := NewGroup(newNetwork(t), "Olga")
	check(t, err)
	joined(t, Config{Link: strings.TrimSpace(browsertest.Run(t, "invite", "Eve", "--network", link))})
	remove := browsertest.Start(t, "remove", "Eve", "--network", link)
	remove.WaitText("no other member has heard of it")
	if status := remove.Wait(); status != 2 {
		t.Errorf("the exit status is %d", status)
	}
}

func TestAFloodLeavesTheHostRoomForTheOthers(t *testing.T) {
	if !*flood {
		t.Skip("it needs -flood")
	}
	const portion, quota = 1 << 20, 256 << 20
	c := newClub(t)
	pat, sam := c.invite("Pat", "publisher"), c.invite("Sam", "reader")
	rae := c.invite("Rae", "reader").turnRogue(1)
	host := rae.links()[0]
	for range 5 * quota / portion {
		for _, m := range rae.keys.Flood(host.peer, portion) {
			if _, isCopy := m.(*wire.Copy); isCopy {
				host.Send(rae.keys.Frame(m), false)
			}
		}
		rae.search()
	}
	if file, err := os.Stat(filepath.Join(c.data, "peer.db")); err != nil || file.Size() < 2*quota {
		t.Fatalf("the flood has not reached the host: %v", err)
	}
	inbox := sam.subscribe("/a")
	c.wantLines(pat.publish("alert"), "1 delivered, 0 stored")
	c.wantLines(inbox, "alert by Pat, late false")
}
