package overlay

import (
	"maps"
	"math"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/ring"
)

const (
	// A candidate is asked this often, and given up after candidateWait of silence.
	askAgain      = 1500 * time.Millisecond
	candidateWait = 5 * time.Second
	// quarantine is how long others' word for a dropped peer is ignored, as they
	// may not have noticed yet. Its own word is taken at once.
	quarantine = 15 * time.Second
	// repairInterval is how often a neighbour is asked for its whole leaf set, in case news was lost.
	repairInterval = 30 * time.Second

	never = time.Duration(math.MaxInt64)
)

func (o *Overlay) tickLeaves() {
	s, now := o.leaves, o.t.Now()
	maps.DeleteFunc(s.departed, func(_ ring.ID, d departure) bool { return now-d.at > quarantine })
	// Candidates that answer only to turn this peer away are alive, so the nearest of them are enough.
	answering := slices.DeleteFunc(slices.Clone(s.candidates), func(n *Neighbour) bool { return n.serial == 0 })
	for _, n := range slices.Clone(s.candidates) {
		switch {
		case s.outranked(n.ID, answering):
			o.removeLeaf(n.Contact)
		case now-max(n.since, n.HeardAt) > candidateWait:
			o.drop(n.Contact, 0)
		// To give up on a living holder is to vouch without its writes, so a silent one is tried by many ways.
		case now-n.sentAt >= askAgain, n.serial == 0 && now-n.since > askAgain && s.amongNearHolders(n.ID):
			o.tryAnotherRoute(n.Contact)
			o.ask(n)
		}
	}
	if now >= o.announcing.newsAt {
		o.announcing.newsAt = never
		o.spreadNews()
	}
	if now >= o.nextRepair {
		o.repairLeaves()
	}
	o.table.dialLeaves()
}

// spreadNews tells the neighbours on either side of members that they have not been told of.
func (o *Overlay) spreadNews() {
	members := o.leaves.members
	for i, n := range members {
		if (i == 0 || i == len(members)-1) && len(o.leaves.admittedSince(n.sentSerial)) > 0 {
			o.tell(n)
		}
	}
}

// repairLeaves asks the outermost members who lies beyond them. When a whole
// side has died there are none, and the nearest links lead the way instead.
func (o *Overlay) repairLeaves() {
	s, now := o.leaves, o.t.Now()
	usableStranger := func(p *mesh.Contact) bool { return p.Role == mesh.Stranger && p.Usable(now) }
	o.nextRepair = now + repairInterval
	// For a few missing members the outermost know better, so then a stranger must be a near one.
	worthAsking := Near
	if !s.small() {
		o.ask(s.members[o.t.Random().IntN(len(s.members))])
		worthAsking = leavesASide
	} else if len(s.members) > 0 {
		opposite := s.place(s.self.WithDigit(0, s.self.Digit(0)^8))
		o.ask(s.members[max(opposite-1, 0)])
		o.ask(s.members[min(opposite, len(s.members)-1)])
		if anyContact(o.t, o.mesh, usableStranger) != nil {
			o.nextRepair = now + candidateWait // the ring is larger than this
		}
	}
	for _, p := range nearestOnEachSide(s.self, o.mesh.Contacts(), usableStranger) {
		if p != nil && p.Role == mesh.Stranger && s.amongNearest(p.ID, worthAsking) {
			o.ask(o.propose(p))
		}
	}
}

func nearestOnEachSide(self ring.ID, contacts []*mesh.Contact, suits func(*mesh.Contact) bool) (nearest [2]*mesh.Contact) {
	for _, p := range contacts {
		if !suits(p) {
			continue
		}
		if nearest[0] == nil || p.ID.Minus(self).Compare(nearest[0].ID.Minus(self)) < 0 {
			nearest[0] = p
		}
		if nearest[1] == nil || self.Minus(p.ID).Compare(self.Minus(nearest[1].ID)) < 0 {
			nearest[1] = p
		}
	}
	return nearest
}
