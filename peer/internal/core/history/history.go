// Package history keeps every document for a week, wanted or not. It finds those
// that a subscriber has missed or that a search asks for, and knows which have been ended.
//
// A publisher's documents of one hour are a shelf, which the holders of the
// shelf's key and the keepers store. Documents are not records: each peer has
// only as many as it has room for, on its disk, in a log in the order in which
// it got them. Another peer remembers how far it has read that log. So when two
// meet, whatever has happened to either, one short question brings all that the
// other has that is new: to copy it (copy.go), or to catch up (catchup.go).
// In a large ring, a directory spares most logs a search (listing.go).
package history

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Ring is what this layer needs of [overlay.Overlay].
type Ring interface {
	InRing() bool
	Alone() bool
	Awaiting() bool
	Neighbours() []*overlay.Neighbour
	Span() ring.Arcs
	Keepers() []*overlay.Keeper
	Route(wire.Routable)
	Unacked() int
	Passing(func(wire.Routable) bool) bool
	UnackedTowards(ring.ID) int
	Rumours() wire.Rumours
	Spread(wire.Rumours)
}

// Holders is what this layer needs of [replica.Replica].
type Holders interface {
	Ask(wire.Request)
	Claim() ring.Arcs
	Answers(ring.ID) bool
}

// Subscriber is what this layer needs of [match.Matcher].
type Subscriber interface {
	Wanted() *match.Wanted
}

// Config is what a peer is as a holder of documents.
type Config struct {
	Room    int64 // in bytes
	Passing bool  // it counts as no disk
	Keeper  bool  // it copies every shelf
	Guest   bool  // it copies none
	// DirectoryAt is how many members a search may ask without a directory; 0 is the usual number.
	DirectoryAt int
}

// Found is the event of documents that may match this peer's subscriptions. It
// waits for Examined.
type Found struct {
	Source ring.ID
	Briefs []wire.Brief
}

// A History is the documents that one peer has, and what it knows of others' logs.
type History struct {
	t          *turn.Turn
	ring       Ring
	holders    Holders
	subscriber Subscriber
	config     Config

	log           *log
	hints, proven endings
	erasing       bool // a withdrawal has come
	verifier      job.Verifier
	coverage      wire.Coverage
	marks         marks
	requests      requests
	serving       map[ticket]bool // others' requests that are being worked on

	rounds     rounds
	catchingUp catchingUp
	copying    copying
	lending    lending
	sifting    sifting
	listing    listing
	desk       *desk // nil unless it keeps one

	had, awaits func(wire.Brief) bool
	searches    map[SearchID]*search
	unjoined    []func() // searches that wait for a ring
	accompanied bool     // it has had a neighbour in this run
}

// New starts with the documents of an earlier run.
func New(t *turn.Turn, peers Ring, holders Holders, subscriber Subscriber, config Config, stored turn.Stored) (*History, error) {
	config.DirectoryAt = cmp.Or(config.DirectoryAt, 128)
	h := &History{
		t: t, ring: peers, holders: holders, subscriber: subscriber, config: config,
		log: newLog(t, config.Room), marks: marks{t, map[ring.ID]*wire.Marks{}},
		requests: requests{t: t, byTicket: map[uint64]*request{}}, serving: map[ticket]bool{},
		catchingUp: catchingUp{visits: map[ring.ID]*visit{}}, searches: map[SearchID]*search{},
		lending: lending{open: map[ticket]bool{}, reading: map[ring.ID]int{}},
		hints:   newEndings(t, hintPrefix), proven: newEndings(t, provenPrefix),
		had:    func(wire.Brief) bool { return false },
		awaits: func(wire.Brief) bool { return false },
	}
	err := cmp.Or(h.log.restore(stored), h.marks.restore(stored), h.hints.restore(stored), h.proven.restore(stored),
		stored.Each(coverageKey, func(_ string, value []byte) error { return wire.Unmarshal(value, &h.coverage) }))
	peers.Spread(wire.Rumours{EndedMS: t.Memo().EndedMS})
	for _, e := range h.log.entries {
		peers.Spread(wire.Rumours{KeptUntil: e.Expires})
	}
	return h, err
}

// Register takes the functions that tell, and do no more, whether the subscriber
// has had a document, and whether it is about to fetch it.
func (h *History) Register(had, awaits func(wire.Brief) bool) { h.had, h.awaits = had, awaits }

func (h *History) whenInRing(do func()) {
	h.unjoined = append(h.unjoined, do)
	h.t.MarkDue()
}

// Handle takes an event of the layers below.
func (h *History) Handle(e turn.Event) {
	switch e := e.(type) {
	case overlay.Rejoined, overlay.FoundAlone, match.Renewed:
		h.rounds.rejoin(h.t)
		h.listing.dueBy(0)
	case overlay.Interrupted:
		h.desk = nil
	case overlay.SessionEnded: // it also begins one
		h.rounds.met.add(e.Peer)
	case overlay.SaidGoodbye:
		h.requests.hurry()
	}
}

// lapseRest lets many documents that are kept for a short time go in one pass.
const lapseRest = 30 * time.Second

// Tick runs the timers.
func (h *History) Tick() {
	if h.ring.InRing() {
		h.requests.tick()
		h.tickRounds()
		h.followShelves()
		h.t.MarkDue()
	}
	if d := h.followDesk(); d != nil && h.t.Now() > d.sweptAt+relistInterval {
		d.sweep(h.t.Now())
	}
	if l := h.log; l.lapseMS != 0 && h.t.SureMS() > l.lapseMS+lapseRest.Milliseconds() {
		l.remove(func(e *entry) bool { return e.lapsed(h.t) })
	}
}

// Advance does the work that has become due.
func (h *History) Advance() {
	h.erase()
	if h.ring.InRing() {
		h.advanceCatchingUp()
		h.advanceCopying()
		h.advanceLending()
		h.advanceBinding()
		h.advanceListing()
		h.advanceDesk()
		h.accompanied = h.accompanied || !h.ring.Alone()
		h.startSearches()
	}
}

// meetingWait outlasts the overlay's wait for a silent candidate.
const meetingWait = 6 * time.Second

// startSearches lets a newcomer meet its neighbours first, or it would take them for absent.
func (h *History) startSearches() {
	if len(h.unjoined) == 0 || h.ring.Awaiting() && h.t.Now() < h.rounds.rejoinedAt+meetingWait {
		return
	}
	waiting := h.unjoined
	h.unjoined = nil
	for _, do := range waiting {
		h.followShelves()
		do()
	}
}

// Daily drops the documents that have expired, and the marks of peers that were not met for as long.
func (h *History) Daily() {
	h.log.remove(func(e *entry) bool { return e.lapsed(h.t) })
	h.hints.forgetOld()
	h.proven.forgetOld()
	h.marks.forgetOld()
	h.listing.startOver()
}

// Held returns the number of documents, their bytes, and the time of the oldest.
func (h *History) Held() (count int, bytes, sinceMS int64) {
	return len(h.log.entries), h.log.bytes, h.log.oldestUS / 1000
}

func (h *History) neighbour(id ring.ID) bool {
	return slices.ContainsFunc(h.ring.Neighbours(), func(n *overlay.Neighbour) bool { return n.ID == id })
}

// A peerQueue has each peer once, in the order in which they were added.
type peerQueue struct {
	ids []ring.ID
	has map[ring.ID]bool
}

// maxQueued is more peers than a network may have.
const maxQueued = 1 << 15

func (q *peerQueue) add(id ring.ID) {
	if q.has == nil {
		q.has = map[ring.ID]bool{}
	}
	if !q.has[id] && len(q.ids) < maxQueued {
		q.ids, q.has[id] = append(q.ids, id), true
	}
}

// take removes the first peer that suits.
func (q *peerQueue) take(suits func(ring.ID) bool) (id ring.ID, found bool) {
	i := slices.IndexFunc(q.ids, suits)
	if i < 0 {
		return id, false
	}
	id = q.ids[i]
	copy(q.ids[1:], q.ids[:i])
	q.ids = q.ids[1:]
	delete(q.has, id)
	return id, true
}

func anyPeer(ring.ID) bool { return true }
