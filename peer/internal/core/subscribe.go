package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/automaton"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	maxSubscriptions = 100_000
	// subscriptionDays is 30 days from any time of day, by a clock that is a day out.
	subscriptionDays = 32
	// tombstoneDays outlasts any copy of a subscription that was written before it.
	tombstoneDays = subscriptionDays + 2
	// renewRest keeps a peer that rejoins again and again from rewriting everything each time.
	renewRest = 10 * time.Second
)

// Errors of Subscribe, beside those of xpath.Compile.
var (
	ErrTooManySubscriptions = fmt.Errorf("a peer may have at most %d subscriptions", maxSubscriptions)
	ErrBindingsTooLarge     = fmt.Errorf("a query's prefixes and namespaces may take at most %d bytes", wire.MaxBindings)
)

// SubscriptionID names a subscription of this peer. It is never used again.
type SubscriptionID uint64

// Subscription is one of this peer's own.
type Subscription struct {
	ID        SubscriptionID
	Query     wire.Query
	Confirmed bool
}

type subscription struct {
	Subscription
	stations   [][]string // of each trigger
	structural bool
	onDisk     bool
	cancelled  bool
	ended      bool  // the ring has its tombstones
	endedMS    int64 // since when, if it is retired
}

type subscribeState struct {
	all     []*subscription // oldest first, with those being cancelled
	byID    map[SubscriptionID]*subscription
	byQuery map[string]*subscription
	retired map[SubscriptionID]*subscription
	queries *job.QuerySet // of the active and the retired; nil when stale

	renewDue   bool
	renewAfter time.Duration
	ended      int // in all, to be removed
}

func (c *Core) planSubscription(query wire.Query) (*subscription, error) {
	compiled, err := xpath.Compile(query.Text, query.Bindings())
	if err != nil {
		return nil, err
	}
	if !query.Valid() {
		return nil, ErrBindingsTooLarge
	}
	triggers, structural := compiled.Triggers()
	s := &subscription{Subscription: Subscription{Query: query}, structural: structural}
	for _, trigger := range triggers {
		s.stations = append(s.stations, automaton.Stations(trigger, c.config.LookAhead))
	}
	return s, nil
}

// recordsOf returns a subscription's transitions and its own records or, once
// it is cancelled, their tombstones. Transitions are shared, so they just expire.
func (c *Core) recordsOf(s *subscription) (copies []wire.Record) {
	own := wire.Record{
		ID:   ring.Hash(binary.BigEndian.AppendUint64(c.id[:], uint64(s.ID))),
		Kind: wire.Tombstone, Expires: c.today() + tombstoneDays,
	}
	if !s.cancelled {
		own.Kind, own.Expires = wire.SubscriptionRecord, c.today()+subscriptionDays
		own.Value = wire.Marshal(&wire.Subscription{Subscriber: c.id, Query: s.Query, Structural: s.structural})
	}
	for _, stations := range s.stations {
		own.Key = wire.StateKey(automaton.Start)
		for _, next := range stations[1:] {
			nextKey := wire.StateKey(next)
			if !s.cancelled {
				copies = append(copies, wire.Record{
					Key: own.Key, ID: nextKey, Kind: wire.TransitionRecord, Expires: own.Expires, Value: []byte(next),
				})
			}
			own.Key = nextKey
		}
		copies = append(copies, own)
	}
	return copies
}

func (c *Core) ownRecordsIn(arcs ring.Arcs) (copies []wire.Record) {
	seen := map[[2]ring.ID]bool{}
	for _, s := range c.subscribed.all {
		if !s.onDisk {
			continue
		}
		for _, r := range c.recordsOf(s) {
			if name := [2]ring.ID{r.Key, r.ID}; arcs.Contains(r.Key) && !seen[name] {
				seen[name] = true
				copies = append(copies, r)
			}
		}
	}
	return copies
}

// Subscribe adds a subscription, or returns the one that has this query. Confirmed follows for a new one.
func (c *Core) Subscribe(query wire.Query) (SubscriptionID, error) {
	if s := c.subscribed.byQuery[query.Key()]; s != nil {
		return s.ID, nil
	}
	s, err := c.planSubscription(query)
	switch {
	case err != nil:
		return 0, err
	case len(c.subscribed.byID) >= maxSubscriptions:
		return 0, ErrTooManySubscriptions
	case c.disk.failure != nil:
		return 0, errors.Join(ErrStorage, c.disk.failure)
	}
	s.ID = SubscriptionID(c.newNumber())
	c.addSubscription(s)
	c.saveSubscription(s)
	c.tellOfHost()
	return s.ID, nil
}

func (c *Core) addSubscription(s *subscription) {
	state := &c.subscribed
	state.all = append(state.all, s)
	if !s.cancelled {
		state.byID[s.ID], state.byQuery[s.Query.Key()], state.queries = s, s, nil
	}
}

// saveSubscription goes to the disk first, so that the ring never has a
// subscription that its owner cannot cancel.
func (c *Core) saveSubscription(s *subscription) {
	c.storeSubscription(s)
	s.onDisk = false
	c.afterWrite(func() {
		s.onDisk = true
		c.writeSubscription(s)
	})
}

func (c *Core) storeSubscription(s *subscription) {
	key, retired := numberKey(subscriptionPrefix, uint64(s.ID)), c.subscribed.retired[s.ID] != nil
	if s.ended && !retired {
		c.erase(key)
		return
	}
	c.save(key, wire.Marshal(&wire.OwnSubscription{Query: s.Query, Cancelled: s.cancelled, Retired: retired, EndedMS: s.endedMS}))
}

func (c *Core) writeSubscription(s *subscription) {
	cancelled := s.cancelled
	c.put(c.recordsOf(s), func() {
		switch {
		case cancelled && !s.ended:
			s.onDisk, s.ended, s.endedMS = false, true, c.wallMS
			c.subscribed.ended++
			c.storeSubscription(s)
			c.emit(Cancelled{s.ID})
		case !s.cancelled && !s.Confirmed:
			s.Confirmed = true
			c.emit(Confirmed{s.ID})
		}
	})
}

// Unsubscribe ends a subscription's notifications at once. Cancelled follows, unless the id is unknown.
func (c *Core) Unsubscribe(id SubscriptionID) bool {
	state := &c.subscribed
	s := state.byID[id]
	if s == nil {
		return false
	}
	delete(state.byID, id)
	delete(state.byQuery, s.Query.Key())
	s.cancelled, state.queries = true, nil
	c.saveSubscription(s)
	return true
}

// Subscription returns one subscription.
func (c *Core) Subscription(id SubscriptionID) (Subscription, bool) {
	if s := c.subscribed.byID[id]; s != nil {
		return s.Subscription, true
	}
	return Subscription{}, false
}

// Subscriptions returns all subscriptions, oldest first.
func (c *Core) Subscriptions() (all []Subscription) {
	for _, s := range c.subscribed.all {
		if !s.cancelled {
			all = append(all, s.Subscription)
		}
	}
	return all
}

func (c *Core) restoreSubscription(id SubscriptionID, value []byte) error {
	var stored wire.OwnSubscription
	if err := wire.Unmarshal(value, &stored); err != nil {
		return err
	}
	s, err := c.planSubscription(stored.Query)
	if err != nil {
		return err
	}
	s.ID, s.cancelled, s.endedMS = id, stored.Cancelled, stored.EndedMS
	if stored.Retired {
		c.subscribed.retired[id] = s
	}
	if s.ended = s.endedMS != 0; !s.ended {
		s.onDisk = true
		c.addSubscription(s)
	}
	return nil
}

// renewSoon writes all own records again: a day has passed, or the ring may have
// lost them while this peer was away.
func (c *Core) renewSoon() { c.subscribed.renewDue = true }

func (c *Core) tickSubscriptions() {
	state := &c.subscribed
	if state.ended > 0 {
		state.all, state.ended = slices.DeleteFunc(state.all, func(s *subscription) bool { return s.ended }), 0
	}
	if !state.renewDue || c.now < state.renewAfter || !c.inRing() {
		return
	}
	state.renewDue, state.renewAfter = false, c.now+renewRest
	for _, s := range state.all {
		if s.onDisk {
			c.writeSubscription(s)
		}
	}
}

// Names of the two query sets that a runner keeps.
const (
	ownQueries = iota
	heldQueries
)

func (c *Core) ownQuerySet() *job.QuerySet {
	state := &c.subscribed
	if state.queries == nil {
		state.queries = &job.QuerySet{Name: ownQueries, Version: c.newNumber()}
		for _, s := range c.Subscriptions() {
			state.queries.Queries = append(state.queries.Queries, job.SetQuery{ID: uint64(s.ID), Query: s.Query})
		}
		for _, id := range slices.Sorted(maps.Keys(state.retired)) {
			state.queries.Queries = append(state.queries.Queries, job.SetQuery{ID: uint64(id), Query: state.retired[id].Query})
		}
	}
	return state.queries
}
