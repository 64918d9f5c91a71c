package peer

import (
	"fmt"
	"testing"
)

func TestUnhandledNotificationsOutliveARetiredSubscription(t *testing.T) {
	t.Parallel()
	cfg := Config{Link: newNetwork(t), Data: t.TempDir()}
	p := joined(t, cfg)
	retired, cancelled := subscribe(t, p, "/a", nil), subscribe(t, p, "/b", nil)
	publish(t, p, "dropped", "<b/>")
	publish(t, p, "kept", "<a/>")
	check(t, cancelled.Cancel(patient(t)))
	check(t, retired.Retire(patient(t)))
	equal(t, publish(t, p, "too late", "<a/>"), "0 delivered, 0 stored")
	check(t, p.Leave(patient(t)))

	p = joined(t, cfg)
	n := receive(t, p)
	equal(t, fmt.Sprint(n.Name, n.Matched, len(p.Subscriptions())), "kept[/a] 0")
}

func TestARetiredSubscriptionsHandlerGetsItsMail(t *testing.T) {
	t.Parallel()
	cfg := Config{Link: newNetwork(t), Data: t.TempDir()}
	publisher, p, box := joined(t, Config{Link: cfg.Link, Data: t.TempDir()}), joined(t, cfg), newMailbox()
	subscribe(t, p, "/a", nil)
	check(t, p.Leave(patient(t)))
	equal(t, publish(t, publisher, "mail", "<a/>"), "0 delivered, 1 stored")

	p = opened(t, cfg)
	s, err := p.Add(Query{XPath: "/a"}, box.handle)
	check(t, err)
	check(t, s.Retire(patient(t)))
	box.expect(t, "mail")
}

func TestLeavingWithoutStorageOutlastsASilentHolder(t *testing.T) {
	t.Parallel()
	cfg := Config{Link: newNetwork(t)}
	stayer, frozen, leaver := joined(t, cfg), joined(t, cfg), joined(t, cfg)
	var last *Subscription
	for i := range 5000 { // more than are written at once
		var err error
		last, err = leaver.Add(Query{XPath: fmt.Sprintf("/a[@n = %d]", i)}, nil)
		check(t, err)
	}
	check(t, last.Wait(patient(t)))
	frozen.mu.Lock()
	defer frozen.mu.Unlock()
	check(t, leaver.Leave(patient(t)))
	waitUntil(t, stayer, func(s Status) bool { return s.Records < 10 }) // a transition, and no tombstones
	for _, fragment := range stayer.View().Fragments {
		equal(t, fragment.Subscriptions, "0")
	}
}
