package core

import (
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/wire"
)

var passing = Config{LookAhead: DefaultLookAhead, Passing: true}

// count returns how many records a peer holds, but for transitions, which are shared.
func (p *rigPeer) count() int {
	return len(slices.DeleteFunc(slices.Collect(p.replica.All()), func(h *records.Held) bool { return h.Kind == wire.TransitionRecord }))
}

func TestRestartsOfAPassingSubscriberLeaveAKeeperFlat(t *testing.T) {
	const queries = 500
	r, _ := newRig(t, 0)
	keeper := r.add(Config{LookAhead: DefaultLookAhead, Keeper: true})
	for run := range 6 {
		subscriber := r.add(passing)
		if subscriber.subscribeMany(queries); keeper.count() != queries {
			t.Fatalf("in run %d the keeper has %d records", run, keeper.count())
		}
		if run%2 == 0 {
			subscriber.leave()
		} else {
			subscriber.running = false
			r.pass(2 * time.Minute)
		}
		if keeper.count() != 0 || len(keeper.disk) > queries+10 {
			t.Fatalf("after run %d the keeper has %d records, and %d entries on disk", run, keeper.count(), len(keeper.disk))
		}
	}
}

func TestPassingSubscriberIsToldThatItWasDroppedByMistake(t *testing.T) {
	r, holders := newRig(t, 1)
	holder, subscriber := holders[0], r.add(passing)
	subscriber.subscribeMany(20)
	r.pass(time.Minute)
	mistake := &wire.Whereabouts{To: holder.ID(), Subscriber: subscriber.ID(), Presence: wire.Missing, MissingSeconds: 60}
	if holder.inject(subscriber, wire.Append(nil, &wire.Routed{Hops: 1, Body: mistake})); holder.count() != 0 {
		t.Fatalf("the holder still has %d records", holder.count())
	}
	if r.pass(time.Second); holder.count() != 20 {
		t.Errorf("the holder has %d records again", holder.count())
	}
}
