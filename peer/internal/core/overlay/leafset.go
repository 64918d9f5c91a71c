package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	leavesASide = 8
	// Near is how many neighbours on either side can share keys with a peer. They
	// hear of each change of its claim, and exchange heartbeats with it most often.
	Near = 4
)

// A Neighbour is a contact's place in the leaf set. It starts as a candidate, on
// hearsay, and is a member once it has said that it counts this peer too.
type Neighbour struct {
	*mesh.Contact

	// What it last announced. Session changes when it has dropped this peer in between.
	Session         uint64
	Claim, Vouched  ring.Arcs
	Laden, Visiting bool
	serial          uint64
	agreedAt        time.Duration // when that was last known to be its latest

	// What this peer has told it.
	ownSession             uint64
	sentSerial             uint64
	sentAt                 time.Duration
	sentClaim, sentVouched ring.Arcs
	sentRumours            wire.Rumours
	clash                  bool

	toTell, toAsk, toTellAll bool

	since    time.Duration
	admitted uint64 // a number from the series of serials, to tell who has heard of it
	nextBeat time.Duration
}

func isMember(p *mesh.Contact) bool { return p.Role == mesh.Neighbour }

// The leafSet is the peers nearest to this one on either side.
type leafSet struct {
	self       ring.ID
	members    []*Neighbour // clockwise from this peer
	candidates []*Neighbour
	byID       map[ring.ID]*Neighbour // both
	departed   map[ring.ID]departure
	oldUntil   time.Duration // a goodbye that is read before then may have waited through a sleep
	span       ring.Arcs
	alone      bool
}

type departure struct {
	at     time.Duration
	serial uint64 // of its Goodbye; any older Announce was overtaken by it
}

func newLeafSet(self ring.ID) *leafSet {
	return &leafSet{self: self, byID: map[ring.ID]*Neighbour{}, departed: map[ring.ID]departure{}, span: ring.Whole()}
}

func (s *leafSet) inRing() bool { return len(s.members) > 0 || s.alone }

// small reports whether the whole ring fits in the leaf set.
func (s *leafSet) small() bool { return len(s.members) < 2*leavesASide }

// place returns where an id belongs among the members.
func (s *leafSet) place(id ring.ID) int {
	i, _ := slices.BinarySearchFunc(s.members, id.Minus(s.self), func(n *Neighbour, offset ring.ID) int {
		return n.ID.Minus(s.self).Compare(offset)
	})
	return i
}

// amongNearest reports whether an id that is not a member's would be one of
// the count nearest on either side.
func (s *leafSet) amongNearest(id ring.ID, count int) bool {
	i := s.place(id)
	return i < count || i > len(s.members)-count
}

// IsNear reports whether the i-th of some neighbours is a near one.
func IsNear(i, neighbours int) bool { return i < Near || i >= neighbours-Near }

// outranked reports whether the leaf set would be full of nearer peers if some candidates became members.
func (s *leafSet) outranked(id ring.ID, candidates []*Neighbour) bool {
	before := s.place(id)
	after, offset := len(s.members)-before, id.Minus(s.self)
	for _, n := range candidates {
		if order := n.ID.Minus(s.self).Compare(offset); order < 0 {
			before++
		} else if order > 0 {
			after++
		}
	}
	return min(before, after) >= leavesASide
}

// admittedSince returns the members that are newer than a serial.
func (s *leafSet) admittedSince(serial uint64) (ids []ring.ID) {
	for _, n := range s.members {
		if n.admitted > serial {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

func (s *leafSet) propose(n *Neighbour) *Neighbour {
	n.Role, s.byID[n.ID], s.candidates = mesh.Candidate, n, append(s.candidates, n)
	return n
}

func (s *leafSet) admit(n *Neighbour) {
	s.candidates = remove(s.candidates, n)
	s.members = slices.Insert(s.members, s.place(n.ID), n)
	n.Role = mesh.Neighbour
}

func (s *leafSet) remove(n *Neighbour) {
	s.members, s.candidates = remove(s.members, n), remove(s.candidates, n)
	delete(s.byID, n.ID)
	n.Role = mesh.Stranger
}

func (s *leafSet) measureSpan() {
	if s.span = ring.Whole(); !s.small() {
		s.span = ring.Span(s.members[leavesASide].ID, s.members[leavesASide-1].ID)
	}
}
