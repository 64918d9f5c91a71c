package peer

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/peer/internal/storage"
)

func TestASubscriberReturnsToItsStateAndItsMail(t *testing.T) {
	t.Parallel()
	link := newNetwork(t)
	publisher, cfg := joined(t, Config{Link: link, Data: t.TempDir()}), Config{Link: link, Data: t.TempDir()}
	p := joined(t, cfg)
	id := p.Status().ID
	_, err := Open(cfg)
	wantCode(t, err, CodeInUse)

	query := Query{XPath: "/x:a", Namespaces: map[string]string{"x": "urn:x"}, Label: "mine"}
	_, err = p.Subscribe(patient(t), query, nil)
	check(t, err)
	const xml = `<a xmlns="urn:x"/>`
	for _, name := range []string{"handled", "deleted", "waiting"} {
		publish(t, publisher, name, xml)
	}
	handled := receive(t, p)
	p.MarkRead(true, handled.Index)
	deleted := p.Inbox(handled.Index)[0]
	p.Delete(deleted.Index)
	check(t, p.Leave(patient(t)))
	equal(t, publish(t, publisher, "mail", xml), "0 delivered, 1 stored")

	p, box := joined(t, cfg), newMailbox()
	query.Label = ""
	s, err := p.Subscribe(patient(t), query, box.handle)
	check(t, err)
	box.expect(t, "waiting", "mail")
	equal(t, s.Query(), fmt.Sprint(Query{XPath: "/x:a", Namespaces: map[string]string{"x": "urn:x"}, Label: "mine"}))
	status := p.Status()
	equal(t, []any{status.ID == id, status.Subscriptions, status.Inbox, status.Unread}, "[true 1 3 2]")
	loaded, err := p.Load(handled.Index)
	check(t, err)
	equal(t, []any{loaded.Name, loaded.Read, string(loaded.Document)}, "[handled true "+xml+"]")
	_, err = p.Load(deleted.Index)
	wantCode(t, err, CodeNotFound)
}

func TestWhatWasBegunOfflineFinishesInALaterRun(t *testing.T) {
	t.Parallel()
	netns.Require(t)
	server := servertest.Start(t)
	server.Stop()
	cfg := Config{Link: server.URL, Data: t.TempDir()}
	p := opened(t, cfg)
	first, err := p.Enqueue(patient(t), Document{Name: "early", Bytes: []byte("<a/>")})
	check(t, err)
	check(t, first.Accepted(patient(t)))
	_, err = p.Add(Query{XPath: "/just/before/leaving"}, nil)
	check(t, err)
	check(t, p.Leave(patient(t)))

	server.Restart()
	box := newMailbox()
	subscribe(t, joined(t, Config{Link: server.URL}), "/a", box.handle)
	p = joined(t, cfg)
	equal(t, []int{len(p.Resumed()), len(p.Subscriptions())}, "[1 1]")
	receipt, err := p.Resumed()[0].Wait(patient(t))
	check(t, err)
	equal(t, []any{receipt.ID == first.ID, receipt.Delivered, box.expect(t, "early").ID == first.ID}, "[true 1 true]")
}

// A fillingStore refuses writes while it is full.
type fillingStore struct {
	storage.Store
	full atomic.Bool
}

func (s *fillingStore) Write(entries []storage.Entry) error {
	if s.full.Load() {
		return errors.New("no space left on device")
	}
	return s.Store.Write(entries)
}

func joinedWithFillingStore(t *testing.T, link string) (*Peer, *fillingStore) {
	t.Helper()
	store := &fillingStore{}
	p, err := open(Config{Link: link, Data: t.TempDir()}, func(place storage.Place) (_ storage.Store, seed storage.Seed, err error) {
		store.Store, seed, err = storage.Open(place)
		return store, seed, err
	})
	check(t, err)
	t.Cleanup(func() { p.Leave(expired()) })
	check(t, p.WaitConnected(patient(t)))
	return p, store
}

func TestAFullStoreAcknowledgesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	link := newNetwork(t)
	publisher := joined(t, Config{Link: link, Data: t.TempDir()})
	p, store := joinedWithFillingStore(t, link)
	box := newMailbox()
	subscribe(t, p, "/a", box.handle)

	store.full.Store(true)
	if got := publish(t, publisher, "while full", "<a/>"); got != "0 delivered, 1 stored" || len(box) > 0 {
		t.Fatalf("%s, and %d notifications", got, len(box))
	}
	if s := p.Status(); s.Trouble != CodeStorage || !strings.Contains(s.Detail, "no space left") || !strings.Contains(s.Detail, p.place.Data) {
		t.Errorf("status: %+v", s)
	}
	_, err := p.Enqueue(patient(t), Document{Bytes: []byte("<a/>")})
	wantCode(t, err, CodeStorage)

	store.full.Store(false)
	box.expect(t, "while full")
	waitUntil(t, p, func(s Status) bool { return s.Trouble == "" })
}

func TestNothingNewIsTakenOnWhileThePeersOwnWritesFail(t *testing.T) {
	t.Parallel()
	p, store := joinedWithFillingStore(t, newNetwork(t))
	s := subscribe(t, p, "/a", nil)
	store.full.Store(true)
	_ = s.SetLabel("a write that the core knows nothing of")
	waitUntil(t, p, func(s Status) bool { return s.Trouble == CodeStorage })

	_, err := p.Enqueue(patient(t), Document{Bytes: []byte("<a/>")})
	wantCode(t, err, CodeStorage)
	_, err = p.Add(Query{XPath: "/b"}, nil)
	wantCode(t, err, CodeStorage)
	_, err = p.Add(Query{XPath: "/a"}, nil) // which only attaches
	check(t, err)
}
