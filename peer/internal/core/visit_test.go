package core

import (
	"fmt"
	"testing"
	"time"
)

func TestAGuestCopiesNothingOfAFullNetworkUntilItHasStayed(t *testing.T) {
	const subscriptions, away, limit = 2000, 6, 60_000 // to copy them would take 400 kB
	for _, others := range []int{0, 1, 7} {
		t.Run(fmt.Sprint(others, " beside the keeper"), func(t *testing.T) {
			r, _ := newRig(t, 0)
			r.add(Config{LookAhead: DefaultLookAhead, Keeper: true})
			for i := range away + others {
				p := r.add(Config{LookAhead: DefaultLookAhead})
				r.pass(time.Second)
				if p.subscribe("/a"); i == 0 {
					p.subscribeMany(subscriptions)
				}
			}
			absent := r.peers[1 : 1+away]
			for _, p := range absent {
				p.leave()
				r.pass(time.Second)
			}
			r.pass(3 * handOnDelay)

			var p *rigPeer
			for range 5 { // so that some are the nearest to an absent subscriber
				before := r.sent
				p = r.add(guest)
				receipt := p.publish("doc", "<a/>")
				if r.pass(time.Second); receipt.Delivered != others || receipt.Stored != away || p.Status().Records > 0 || r.sent-before > limit {
					t.Fatalf("it has %d records after %d bytes, and its receipt is %+v", p.Status().Records, r.sent-before, receipt)
				}
			}
			absent[1].start()
			r.pass(time.Second)
			absent[1].wantInbox("doc", "doc", "doc", "doc", "doc")
			p.Survey()
			if r.settle(); len(p.surveys) != 1 {
				t.Error("the visitor's survey waits")
			}

			if others > 0 {
				return
			}
			if r.pass(10 * time.Minute); len(p.Vouched()) == 0 || p.Status().Records == 0 {
				t.Errorf("having stayed it vouches for %v, with %d records", p.Vouched(), p.Status().Records)
			}
		})
	}
}
