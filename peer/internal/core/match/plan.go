package match

import (
	"fmt"

	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// subscriptionDays is 30 days from any time of day, by a clock that is a day out.
	subscriptionDays = 32
	// tombstoneDays outlasts any copy of a subscription that was written before it.
	tombstoneDays = subscriptionDays + 2
)

// ErrBindingsTooLarge refuses a query.
var ErrBindingsTooLarge = fmt.Errorf("a query's namespaces and variables may take at most %d bytes", wire.MaxBindings)

// A plan is where in the automaton a query is stored.
type plan struct {
	ways       []automaton.Way
	structural bool // reaching the end of one is a match
}

func (m *Matcher) plan(query wire.Query) (p plan, err error) {
	compiled, err := query.Compile()
	if err != nil {
		return p, err
	}
	if !query.Valid() {
		return p, ErrBindingsTooLarge
	}
	p.ways, p.structural = automaton.Ways(compiled, m.lookAhead)
	return p, nil
}

// recordsOf returns a subscription's transitions and its own records or, once
// it is cancelled, their tombstones. Transitions are shared, so they just expire.
func (m *Matcher) recordsOf(s *subscription) (copies []wire.Record) {
	self := m.t.ID()
	own := wire.Record{
		ID: wire.SubscriptionID(self, uint64(s.ID)), Proof: &wire.Proof{Number: uint64(s.ID)},
		Kind: wire.Tombstone, Expires: m.t.Today() + tombstoneDays,
	}
	if !s.cancelled {
		own.Kind, own.Expires = wire.SubscriptionRecord, m.t.Today()+subscriptionDays
		if m.passing {
			own.Kind = wire.PassingRecord
		}
	}
	for _, way := range s.ways {
		if !s.cancelled && (own.Value == nil || way.Words != nil) {
			own.Value = wire.Marshal(&wire.Subscription{Subscriber: self, Query: s.Query, Structural: s.structural, Words: way.Words})
		}
		own.Key = wire.StateKey(automaton.Start)
		for _, next := range way.Stations[1:] {
			nextKey := wire.StateKey(next)
			if !s.cancelled {
				copies = append(copies, wire.Record{
					Key: own.Key, ID: nextKey, Kind: wire.TransitionRecord, Expires: own.Expires, Value: []byte(next), Proof: new(wire.Proof),
				})
			}
			own.Key = nextKey
		}
		copies = append(copies, own)
	}
	return copies
}

// OwnRecords is the [replica.Author] of this peer's subscriptions.
func (m *Matcher) OwnRecords(arcs ring.Arcs) (copies []wire.Record) {
	seen := map[[2]ring.ID]bool{}
	for _, s := range m.own.all {
		if !s.onDisk {
			continue
		}
		for _, r := range m.recordsOf(s) {
			if name := [2]ring.ID{r.Key, r.ID}; arcs.Contains(r.Key) && !seen[name] {
				seen[name] = true
				copies = append(copies, r)
			}
		}
	}
	return copies
}
