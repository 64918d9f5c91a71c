package match

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

const (
	subscriptionPrefix = turn.StatePrefix + "subscription/" // + number: wire.OwnSubscription

	maxSubscriptions = 100_000
	// renewRest keeps a peer that rejoins again and again from rewriting everything each time.
	renewRest = 10 * time.Second
)

// ErrTooManySubscriptions refuses a query.
var ErrTooManySubscriptions = fmt.Errorf("a peer may have at most %d subscriptions", maxSubscriptions)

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
	plan
	sinceMS   int64
	backdated bool           // it asked for the past
	madeAt    *time.Duration // nil if that was in an earlier run
	onDisk    bool
	cancelled bool
	ended     bool  // the ring has its tombstones
	endedMS   int64 // since when
}

type subscriptions struct {
	all     []*subscription // oldest first, with those being cancelled
	byID    map[SubscriptionID]*subscription
	byQuery map[string]*subscription
	retired map[SubscriptionID]*subscription
	set     *job.Set // of the active and the retired
	newest  uint64   // no id in it is higher

	ever       bool
	wanted     *Wanted
	timesRight bool // the server has told this run the time
	renewDue   bool
	sifting    bool
	renewAfter time.Duration
	ended      int // in all, to be removed
}

// Subscribe adds a subscription, or returns the one that has this query. Confirmed
// follows for a new one, which also wants what was published so long ago.
func (m *Matcher) Subscribe(query wire.Query, past time.Duration) (SubscriptionID, error) {
	if s := m.own.byQuery[query.Key()]; s != nil {
		return s.ID, nil
	}
	planned, err := m.plan(query)
	if err == nil && len(m.own.byID) >= maxSubscriptions {
		err = ErrTooManySubscriptions
	}
	if err := cmp.Or(err, m.t.Writable()); err != nil {
		return 0, err
	}
	s := &subscription{Subscription: Subscription{ID: SubscriptionID(m.t.NewNumber()), Query: query}, plan: planned}
	s.sinceMS, s.madeAt, s.backdated = m.t.WallMS()-past.Milliseconds(), new(m.t.Now()-past), past > 0
	if s.backdated {
		m.t.Raise(Backdated{s.ID})
	}
	m.add(s)
	m.storeAndWrite(s)
	return s.ID, nil
}

// Unsubscribe ends a subscription's notifications at once. Cancelled follows, unless the id is unknown.
func (m *Matcher) Unsubscribe(id SubscriptionID) bool {
	s := m.own.byID[id]
	if s == nil {
		return false
	}
	delete(m.own.byID, id)
	delete(m.own.byQuery, s.Query.Key())
	if s.cancelled = true; m.own.retired[id] == nil {
		m.own.set.Remove(uint64(id))
	}
	m.ring.SetSubscriber(m.Subscribed())
	m.storeAndWrite(s)
	return true
}

// Subscribed reports whether this peer has any subscription.
func (m *Matcher) Subscribed() bool { return len(m.own.byID) > 0 }

// HasSubscribed reports whether this peer has had a subscription in this run.
func (m *Matcher) HasSubscribed() bool { return m.own.ever }

// Subscription returns one subscription.
func (m *Matcher) Subscription(id SubscriptionID) (Subscription, bool) {
	if s := m.own.byID[id]; s != nil {
		return s.Subscription, true
	}
	return Subscription{}, false
}

// Subscriptions returns all subscriptions, oldest first.
func (m *Matcher) Subscriptions() (all []Subscription) {
	for _, s := range m.own.all {
		if !s.cancelled {
			all = append(all, s.Subscription)
		}
	}
	return all
}

func (m *Matcher) add(s *subscription) {
	m.own.all, m.own.ever = append(m.own.all, s), true
	if !s.cancelled {
		m.own.byID[s.ID], m.own.byQuery[s.Query.Key()] = s, s
		m.addToSet(s)
		m.ring.SetSubscriber(true)
	}
}

func (m *Matcher) addToSet(s *subscription) {
	m.own.set.Add(uint64(s.ID), m.t.ID(), s.Query)
	m.own.newest = max(m.own.newest, uint64(s.ID))
}

// storeAndWrite goes to the disk first, so that the ring never has a
// subscription that its owner cannot cancel.
func (m *Matcher) storeAndWrite(s *subscription) {
	m.store(s)
	s.onDisk = false
	m.t.AfterWrite(func() {
		if s.onDisk = true; m.own.timesRight { // else the run's first renewal writes it
			m.write(s, s.cancelled, m.recordsOf(s))
		}
	})
}

func (m *Matcher) store(s *subscription) {
	key, retired := turn.NumberKey(subscriptionPrefix, uint64(s.ID)), m.own.retired[s.ID] != nil
	if s.ended && !retired {
		m.t.Erase(key)
		return
	}
	m.t.Save(key, wire.Marshal(&wire.OwnSubscription{
		Query: s.Query, Cancelled: s.cancelled, Retired: retired, SinceMS: s.sinceMS, Backdated: s.backdated, EndedMS: s.endedMS,
	}))
}

// write takes those records of a subscription, or of its end, that the ring may lack.
func (m *Matcher) write(s *subscription, cancelled bool, copies []wire.Record) {
	put := m.records.Put
	if s.madeAt == nil && !cancelled && !m.passing { // it is from an earlier run
		put = m.records.PutAgain
	}
	put(copies, func() {
		switch {
		case cancelled && !s.ended:
			s.onDisk, s.ended, s.endedMS = false, true, m.t.WallMS()
			m.own.ended++
			m.store(s)
			m.t.Emit(Cancelled{s.ID})
		case !s.cancelled && !s.Confirmed:
			s.Confirmed = true
			m.t.Emit(Confirmed{s.ID})
		}
	})
}

func (m *Matcher) restoreSubscription(number uint64, value []byte) error {
	var stored wire.OwnSubscription
	if err := wire.Unmarshal(value, &stored); err != nil {
		return err
	}
	planned, err := m.plan(stored.Query)
	if err != nil {
		return err
	}
	s := &subscription{
		Subscription: Subscription{ID: SubscriptionID(number), Query: stored.Query},
		plan:         planned, cancelled: stored.Cancelled, sinceMS: stored.SinceMS, backdated: stored.Backdated,
		endedMS: stored.EndedMS, ended: stored.EndedMS != 0,
	}
	if stored.Retired {
		m.own.retired[s.ID] = s
		m.addToSet(s)
	}
	if s.onDisk = !s.ended; s.onDisk {
		m.add(s)
	}
	return nil
}

func (m *Matcher) tickSubscriptions() {
	own := &m.own
	if own.ended > 0 {
		own.all, own.ended = slices.DeleteFunc(own.all, func(s *subscription) bool { return s.ended }), 0
	}
	if own.renewDue && !own.sifting && m.t.Now() >= own.renewAfter && m.ring.InRing() {
		m.renew()
	}
}

// renew writes again whatever the ring is not known to have of this peer's subscriptions.
func (m *Matcher) renew() {
	type renewal struct {
		*subscription
		wasCancelled bool
		copies       []wire.Record
	}
	var renewals []renewal
	var all []wire.Record
	own := &m.own
	for _, s := range own.all {
		if s.onDisk {
			copies := m.recordsOf(s)
			renewals, all = append(renewals, renewal{s, s.cancelled, copies}), append(all, copies...)
		}
	}
	own.renewDue, own.sifting, own.renewAfter = false, true, m.t.Now()+renewRest
	m.records.Sift(all, func(rest []wire.Record) {
		own.sifting = false
		lacking := make(map[wire.Place]bool, len(rest))
		for i := range rest {
			lacking[rest[i].Place()] = true
		}
		for _, r := range renewals {
			m.write(r.subscription, r.wasCancelled, slices.DeleteFunc(r.copies, func(c wire.Record) bool { return !lacking[c.Place()] }))
		}
		if m.passing && len(renewals) > 0 {
			m.records.Put(rest, func() { m.t.Raise(Renewed{}) }) // it joins the writes above
		}
	})
}
