package core

import (
	"fmt"
	"testing"
	"time"
)

func (p *rigPeer) wantQueries(want string) {
	p.rig.Helper()
	var got [][]string
	for _, a := range p.arrived {
		got = append(got, a.Entry.Queries)
	}
	if fmt.Sprint(got) != want {
		p.rig.Errorf("the inbox names %v, want %s", got, want)
	}
}

func TestMailOutlivesTheQueryThatItWasSentFor(t *testing.T) {
	r, peers := newRig(t, 3)
	publisher, subscriber := peers[0], peers[1]
	id := subscriber.subscribe("/a[n]")
	subscriber.leave()
	publisher.publish("waits", "<a><n/></a>")

	// The query is replaced while the only peers that have the mail are away.
	publisher.leave()
	peers[2].leave()
	subscriber.start()
	subscriber.subscribe("/a[typo]")
	subscriber.Retire(id)
	r.settle()
	subscriber.leave()

	publisher.start()
	subscriber.start()
	r.pass(time.Minute)
	subscriber.wantInbox("waits")
	subscriber.wantQueries("[[/a[n]]]")
	if receipt := publisher.publish("later", "<a><n/></a>"); receipt.Delivered+receipt.Stored != 0 {
		t.Errorf("the retired query still gets documents: %+v", receipt)
	}
}

func TestRetiredQueryIsNamedOnceAndOnlyForItsOwnTime(t *testing.T) {
	r, peers := newRig(t, 2)
	publisher, subscriber := peers[0], peers[1]
	subscriber.subscribe("/a")
	subscriber.Retire(subscriber.subscribe("/a/b"))
	id := subscriber.subscribe("/a/b")
	publisher.publish("before", "<a><b/></a>")
	subscriber.Retire(id)
	r.pass(time.Second)
	publisher.publish("after", "<a><b/></a>")
	subscriber.wantQueries("[[/a /a/b] [/a]]")
}

func TestRetiredQueryIsForgottenOnceNothingCanComeForIt(t *testing.T) {
	r, peers := newRig(t, 1)
	p := peers[0]
	id := p.subscribe("/a")
	p.Retire(id)
	for _, c := range []struct {
		days int
		kept bool
	}{{40, true}, {2, false}} {
		r.sleep(time.Duration(c.days) * day)
		if kept := p.stores("subscription/"); kept != c.kept {
			t.Errorf("%d days on, it is stored: %t", c.days, kept)
		}
	}
}
