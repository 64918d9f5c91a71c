package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/nfa/xpath"
)

func TestDocumentsReachTheirSubscribersAndLeavingLeaksNothing(t *testing.T) {
	t.Parallel()
	cfg := Config{Link: newNetwork(t) + "#secret"}
	noLeaks(t, func() {
		publisher, cheap, dear := joined(t, cfg), joined(t, cfg), joined(t, cfg)
		cheapBox, dearBox := newMailbox(), newMailbox()
		subscribe(t, cheap, "//item[price < 10]", cheapBox.handle)
		subscribe(t, dear, "//item[price > 5]", dearBox.handle)

		const both = "<item><price>7</price></item>"
		equal(t, publish(t, publisher, "cheap", "<item><price>1</price></item>"), "1 delivered, 0 stored")
		equal(t, publish(t, publisher, "neither", "<other/>"), "0 delivered, 0 stored")
		equal(t, publish(t, publisher, "both", both), "2 delivered, 0 stored")
		dearBox.expect(t, "both")
		n := cheapBox.expect(t, "cheap", "both")
		if string(n.Document) != both || n.From != publisher.Status().ID || fmt.Sprint(n.Matched) != "[//item[price < 10]]" {
			t.Errorf("got %+v", n)
		}

		states, err := publisher.Survey(patient(t))
		check(t, err)
		if view := publisher.View(); len(states) == 0 || len(view.Leaves) != 2 {
			t.Errorf("survey %+v, view %+v", states, view)
		}

		check(t, dear.Leave(patient(t)))
		equal(t, publish(t, publisher, "after", both), "1 delivered, 0 stored")
		check(t, cheap.Leave(patient(t)))
		waitUntil(t, publisher, func(s Status) bool { return s.Alone })
		check(t, publisher.Leave(patient(t)))
	})
}

func TestTheNetworkOutlivesItsServer(t *testing.T) {
	t.Parallel()
	netns.Require(t)
	server := servertest.Start(t)
	cfg := Config{Link: server.URL}
	a, b, box := joined(t, cfg), joined(t, cfg), newMailbox()
	server.Stop()
	waitUntil(t, a, func(s Status) bool { return s.Trouble == CodeUnreachable })
	subscribe(t, a, "/a", box.handle)
	publish(t, b, "without", "<a/>")

	server.Restart()
	waitUntil(t, a, func(s Status) bool { return s.Server && s.Trouble == "" })
	publish(t, joined(t, cfg), "newcomer's", "<a/>")
	box.expect(t, "without", "newcomer's")
}

func TestAPipelineKeepsItsOrder(t *testing.T) {
	t.Parallel()
	cfg := Config{Link: newNetwork(t)}
	publisher, box := joined(t, cfg), newMailbox()
	subscribe(t, joined(t, cfg), "/a", box.handle)

	large := []byte("<a>" + noise(3<<20) + "</a>")
	var names []string
	var last *Publication
	for i := range 1200 { // more than the outbox holds
		d := Document{Name: fmt.Sprint(i), Bytes: []byte("<a/>"), Iterative: i%2 == 1}
		if i == 0 {
			d.Bytes = large
		}
		var err error
		last, err = publisher.Enqueue(patient(t), d)
		check(t, err)
		names = append(names, d.Name)
	}
	if !bytes.Equal(box.expect(t, names[0]).Document, large) {
		t.Error("the large document changed")
	}
	box.expect(t, names[1:]...)
	receipt, err := last.Wait(patient(t))
	if err != nil || receipt.Matched != 1 || receipt.ID != last.ID || len(receipt.Trace) == 0 {
		t.Errorf("got %+v, %v", receipt, err)
	}
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	p := joined(t, Config{Link: newNetwork(t)})
	_, err := p.Add(Query{XPath: "/a/x:b"}, nil)
	wantCode(t, err, CodeQuery)
	if _, ok := errors.AsType[*xpath.Error](err); !ok || !strings.HasPrefix(err.Error(), "line 1, column 4: ") {
		t.Errorf("got %v", err)
	}
	_, err = p.Publish(patient(t), Document{Bytes: []byte("<a>\n</b>")})
	wantCode(t, err, CodeDocument)
	if !strings.HasPrefix(err.Error(), "line 2, ") {
		t.Errorf("got %v", err)
	}
	for _, d := range []Document{
		{Bytes: make([]byte, 16<<20+1)},
		{Bytes: []byte(strings.Repeat("<a>", 600) + strings.Repeat("</a>", 600))},
		{Name: strings.Repeat("n", 1025), Bytes: []byte("<a/>")},
	} {
		_, err = p.Publish(patient(t), d)
		wantCode(t, err, CodeLimit)
	}
	equal(t, publish(t, p, "good", "<a/>"), "0 delivered, 0 stored")
	equal(t, len(p.Outbox())+len(p.Subscriptions()), "0")
}

func TestWaitsSayWhatStoodInTheWay(t *testing.T) {
	t.Parallel()
	netns.Require(t)
	server := servertest.Start(t)
	member := joined(t, Config{Link: server.URL + "#secret"})

	mistyped := joined(t, Config{Link: server.URL + "#secreT"})
	wantCode(t, mistyped.WaitForMember(expired()), CodeAlone)
	_, err := Join(patient(t), Config{Link: server.URL + "?lookahead=3#secret"})
	wantCode(t, err, CodeLookAhead)
	check(t, member.WaitConnected(expired()))

	server.Stop()
	offline := opened(t, Config{Link: server.URL + "#secret"})
	waitUntil(t, offline, func(s Status) bool { return s.Trouble != "" })
	err = offline.WaitConnected(expired())
	wantCode(t, err, CodeUnreachable)
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), server.URL) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
	_, err = offline.Subscribe(expired(), Query{XPath: "/a"}, nil)
	wantCode(t, err, CodeTimeout)
	equal(t, len(offline.Subscriptions()), "0")
}

func TestCallsAfterLeavingFail(t *testing.T) {
	t.Parallel()
	p := joined(t, Config{Link: newNetwork(t)})
	s := subscribe(t, p, "/a", nil)
	received := make(chan error)
	go func() { received <- p.Receive(patient(t), newMailbox().handle) }()
	check(t, p.Leave(patient(t)))
	check(t, p.Leave(patient(t)))

	_, added := p.Add(Query{XPath: "/b"}, nil)
	_, published := p.Publish(patient(t), Document{Bytes: []byte("<a/>")})
	_, loaded := p.Load(1)
	_, surveyed := p.Survey(patient(t))
	for _, err := range []error{<-received, added, published, loaded, surveyed, s.Cancel(patient(t)), s.SetLabel("x"), p.WaitConnected(patient(t))} {
		wantCode(t, err, CodeLeft)
	}
	changes := 0
	for range p.Changes(patient(t)) {
		changes++
	}
	equal(t, []any{changes, p.Status().State}, "[1 offline]")
}
