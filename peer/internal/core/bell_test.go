package core

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

func (p *rigPeer) enrol(keeper *rigPeer, subscription string) (key string) {
	p.Enrol(keeper.ID(), p.NewNumber(), []byte(subscription))
	p.rig.settle()
	return p.answers[len(p.answers)-1].Key
}

func (p *rigPeer) wantRung(want ...string) {
	p.rig.Helper()
	var got []string
	for _, rung := range p.rung {
		got = append(got, string(rung.Subscription)+": "+rung.Entry.Reading.Title)
	}
	if p.rung = nil; !slices.Equal(got, want) {
		p.rig.Errorf("it rings with %q, want %q", got, want)
	}
}

func TestAKeeperRingsForMail(t *testing.T) {
	r, peers := newRig(t, 3)
	keeper := r.add(Config{LookAhead: DefaultLookAhead, Keeper: true, PushKey: "key"})
	r.pass(handOnDelay)
	phone, publisher, forger := peers[0], peers[1], peers[2]
	phone.subscribe("//item[price < 10]")
	if phone.enrol(publisher, "phone") != "" || phone.enrol(keeper, "phone") != "key" {
		t.Fatalf("the answers are %v", phone.answers)
	}
	forged := &wire.Enrol{To: keeper.ID(), Number: forger.NewNumber(), Subscription: []byte("forger"), Seal: &wire.Seal{Device: phone.publicKey()}}
	forger.overlay.Route(forged)
	const feed = "<rss><channel><item><title>Dear</title></item><item><title>Cheap</title><price>1</price></item></channel></rss>"
	publisher.publish("present", feed)
	keeper.wantRung()

	phone.leave()
	keeper.leave()
	keeper.start()
	r.pass(time.Minute)
	publisher.publish("unwanted", "<item/>")
	publisher.publishWith("expired", feed, wire.Facts{ExpiresMS: 1})
	publisher.publish("absent", feed)
	r.pass(time.Minute)
	keeper.wantRung("phone: Cheap")

	keeper.DropPush([]byte("phone"))
	publisher.publish("dropped", feed)
	keeper.wantRung()
}

func TestInAGroupOnlyAnAdminsKeeperRingsAndOnlyForMembers(t *testing.T) {
	r, owner := newGroup(t)
	phone := r.open(owner.invite("Ann", wire.Reader))
	keeper := r.add(Config{LookAhead: DefaultLookAhead, Keeper: true, PushKey: "key", Group: owner.config.Group})
	rogue := r.add(Config{LookAhead: DefaultLookAhead, Keeper: true, PushKey: "rogue", Group: owner.invite("Pat", wire.Publisher)})
	r.pass(time.Minute)
	phone.subscribe("/a")
	if phone.enrol(rogue, "") != "" || phone.enrol(keeper, "phone") != "key" {
		t.Fatalf("the answers are %v", phone.answers)
	}
	phone.leave()
	owner.publishWith("1", "<a><title>Before</title></a>", wire.Facts{})
	owner.change(roster.Change{Name: "Ann"})
	owner.publishWith("2", "<a><title>After</title></a>", wire.Facts{})
	r.pass(time.Minute)
	keeper.wantRung("phone: Before")
}
