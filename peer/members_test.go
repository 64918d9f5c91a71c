package peer

import (
	"fmt"
	"slices"
	"testing"
)

func waitFor(t *testing.T, p *Peer, holds func() bool) {
	t.Helper()
	for range p.Changes(patient(t)) {
		if holds() {
			return
		}
	}
	t.Fatal("it has not come about")
}

func TestAPersonsDevicesShareSubscriptionsReadMarksAndTheInbox(t *testing.T) {
	ownerLink, err := NewGroup(newNetwork(t), "Olga")
	check(t, err)
	owner := joined(t, Config{Link: ownerLink, Data: t.TempDir()})
	link, err := owner.Invite(patient(t), " Ann  Lee ", "")
	check(t, err)
	equal(t, owner.Members(), "[{Ann Lee reader false} {Olga admin true}]")

	laptop := joined(t, Config{Link: link, Data: t.TempDir(), Roam: true})
	publish(t, owner, "too early", "<a/>")
	_, err = laptop.Subscribe(patient(t), Query{XPath: "/a", Label: "Alerts"}, nil)
	check(t, err)
	other := subscribe(t, laptop, "/b", nil)
	publish(t, owner, "read", "<a/>")
	publish(t, owner, "unread", "<a/>")
	laptop.MarkRead(true, laptop.Inbox(0)[0].Index)
	_, err = laptop.Tokens(patient(t)) // which also sends the profile
	check(t, err)

	// Even a new link brings it all.
	link, err = owner.Invite(patient(t), "ann lee", "")
	check(t, err)
	waitUntil(t, laptop, func(s Status) bool { return s.Trouble == CodeRemoved })
	wantCode(t, other.Cancel(patient(t)), CodeRemoved)
	phone, tablet := joined(t, Config{Link: link, Roam: true}), joined(t, Config{Link: link, Roam: true})
	describe := func(p *Peer) string {
		labels := convert(p.Subscriptions(), func(s *Subscription) string { return s.Query().XPath + " " + s.Query().Label })
		slices.Sort(labels)
		return fmt.Sprint(labels, convert(p.Inbox(0), func(n Notification) string { return fmt.Sprint(n.Name, " ", n.Author, " ", n.Read) }))
	}
	waitFor(t, phone, func() bool { return describe(phone) == "[/a Alerts /b ] [read Olga true unread Olga false]" })

	phone.MarkRead(true, phone.Inbox(0)[1].Index)
	check(t, subscribe(t, phone, "/b", nil).Cancel(patient(t)))
	waitFor(t, tablet, func() bool { return describe(tablet) == "[/a Alerts] [read Olga true unread Olga true]" })
	_, err = phone.Publish(patient(t), Document{Bytes: []byte("<a/>")})
	wantCode(t, err, CodeNotAllowed)
}
