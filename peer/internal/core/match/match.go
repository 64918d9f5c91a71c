// Package match is the automaton on the ring. It writes this peer's
// subscriptions as records, runs the states whose records it holds, and finds
// the subscribers of the documents that it publishes.
package match

import (
	"iter"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Records is the layer below, as [replica.Replica] describes it.
type Records interface {
	Put(copies []wire.Record, then func())
	PutAgain(copies []wire.Record, then func())
	Sift(copies []wire.Record, then func(rest []wire.Record))
	Ask(wire.Request)
	Answers(key ring.ID) bool
	Vouched() ring.Arcs
	Claim() ring.Arcs
	At(key ring.ID) []*records.Held
	All() iter.Seq[*records.Held]
}

// Ring is what this layer needs of [overlay.Overlay].
type Ring interface {
	InRing() bool
	Alone() bool
	Route(wire.Routable)
	Meet(member ring.ID)
	SetSubscriber(bool)
}

// The outputs of this layer, for the user.
type (
	// Confirmed says that every later publish will see a subscription. It comes
	// once in each run, for stored subscriptions too.
	Confirmed struct{ Subscription SubscriptionID }
	// Cancelled says that the network has dropped a subscription.
	Cancelled struct{ Subscription SubscriptionID }
	// Surveyed answers Survey with every state that has a key of its own: the
	// roots of fragments and the states with subscriptions.
	Surveyed struct {
		Survey SurveyID
		States []Visit
	}
)

// Renewed is the event that the ring has all subscriptions of a passing peer
// again, after it may have dropped them. Until then, publishers may have missed them.
type Renewed struct{}

// Backdated is the event of a new subscription that asks for the past.
type Backdated struct{ Subscription SubscriptionID }

// A Matcher is one peer's part in the automaton.
type Matcher struct {
	t         *turn.Turn
	records   Records
	ring      Ring
	lookAhead int
	passing   bool // this peer has no storage

	own    subscriptions
	held   *heldQueries           // nil until a document is first decided here
	byWord map[ring.ID]*wordIndex // by the key of a word state
	walks  map[uint64]*walk       // by publication
	steps  uint64
}

// Names of the two query sets that a job runner keeps.
const (
	ownSet = iota
	heldSet
)

// New starts with the subscriptions of an earlier run.
func New(t *turn.Turn, below Records, peers Ring, lookAhead int, passing bool, stored turn.Stored) (*Matcher, error) {
	m := &Matcher{
		t: t, records: below, ring: peers, lookAhead: lookAhead, passing: passing, walks: map[uint64]*walk{}, byWord: map[ring.ID]*wordIndex{},
		own: subscriptions{
			set:  job.NewSet(ownSet),
			byID: map[SubscriptionID]*subscription{}, byQuery: map[string]*subscription{}, retired: map[SubscriptionID]*subscription{},
		},
	}
	for held := range below.All() {
		m.onChanged(replica.Changed{New: held})
	}
	return m, stored.EachNumbered(subscriptionPrefix, m.restoreSubscription)
}

// Handle takes an event of the layers below.
func (m *Matcher) Handle(e turn.Event) {
	switch e := e.(type) {
	case replica.Changed:
		m.onChanged(e)
	case overlay.Rejoined:
		m.own.renewDue = true // the ring may have lost them while this peer was away
	case overlay.SaidGoodbye:
		for _, w := range m.walks {
			w.retry.Hurry(m.t.Now(), len(w.body))
		}
	}
}

func (m *Matcher) onChanged(e replica.Changed) {
	was, is := e.Old != nil && e.Old.Subscription != nil, e.New != nil && e.New.Subscription != nil
	if was && !is {
		m.held.remove(e.Old)
		delete(m.byWord, e.Old.Key)
	} else if is && !was {
		m.held.add(e.New)
		delete(m.byWord, e.New.Key)
	}
	if is {
		m.ring.Meet(e.New.Subscription.Subscriber)
	}
}

// Tick runs the timers.
func (m *Matcher) Tick() {
	m.tickSubscriptions()
	m.tickWalks()
}

// Daily renews this peer's subscriptions, and forgets those that it retired long ago.
func (m *Matcher) Daily() {
	m.correctTimes()
	m.own.renewDue = true
	for _, s := range m.own.retired {
		if s.ended && m.t.SureMS()-s.endedMS > retiredDays*turn.DayMS {
			m.forgetRetired(s)
		}
	}
}

// Steps counts the states of the automaton that this peer has run.
func (m *Matcher) Steps() uint64 { return m.steps }
