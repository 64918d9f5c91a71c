package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	leavesASide = 8
	// A candidate is asked this often, and given up after candidateWait of silence.
	askAgain      = 1500 * time.Millisecond
	candidateWait = 5 * time.Second
	// quarantine is how long others' word for a dropped peer is ignored, as they
	// may not have noticed yet. Its own word is taken at once.
	quarantine = 15 * time.Second
	// repairInterval is how often a neighbour is asked for its whole leaf set, in case news was lost.
	repairInterval = 30 * time.Second
	// leafDials bounds the links that are opened at once, which take a tab's whole thread.
	leafDials = 4
)

// A leaf is a contact's place in the leaf set. It starts as a candidate, on
// hearsay, and is a member once it has said that it counts this peer too.
type leaf struct {
	member bool
	since  time.Duration

	// What it last announced.
	serial, session uint64
	claim, vouched  ring.Arcs

	// What this peer has told it.
	ownSession             uint64
	sentSerial             uint64
	sentAt                 time.Duration
	sentClaim, sentVouched ring.Arcs
	clash                  bool

	toTell, toAsk, toTellAll bool

	admitted uint64 // a number from the series of serials, to tell who has heard of it
	nextBeat time.Duration
	share    ring.Arcs // the keys to which it is among the nearest, as far as this peer can see
	duty     ring.Arcs // the keys that it claims, or will once it sees what this peer sees
}

type leafState struct {
	members     []*contact // clockwise from this peer, so the ends are its nearest
	candidates  []*contact
	toTell      []*contact
	arcsChanged bool
	departed    map[ring.ID]departure
	span        ring.Arcs
	nextRepair  time.Duration
	newsAt      time.Duration
}

type departure struct {
	at     time.Duration
	serial uint64 // of its Goodbye; any older Announce was overtaken by it
}

// place returns where an id belongs among the members.
func (c *Core) place(id ring.ID) int {
	i, _ := slices.BinarySearchFunc(c.leaves.members, id.Minus(c.id), func(p *contact, offset ring.ID) int {
		return p.id.Minus(c.id).Compare(offset)
	})
	return i
}

// amongNearest reports whether an id that is not a member's would be one of
// the count nearest on either side.
func (c *Core) amongNearest(id ring.ID, count int) bool {
	i := c.place(id)
	return i < count || i > len(c.leaves.members)-count
}

// nearPlace reports whether the i-th member is near enough to share keys with this peer.
func (c *Core) nearPlace(i int) bool { return i < replicas || i >= len(c.leaves.members)-replicas }

// outranked reports whether the leaf set would be full of nearer peers if some candidates became members.
func (c *Core) outranked(id ring.ID, candidates []*contact) bool {
	before := c.place(id)
	after, offset := len(c.leaves.members)-before, id.Minus(c.id)
	for _, p := range candidates {
		if order := p.id.Minus(c.id).Compare(offset); order < 0 {
			before++
		} else if order > 0 {
			after++
		}
	}
	return min(before, after) >= leavesASide
}

// considerNamedBy asks those of the peers that belong in the leaf set to be in it.
func (c *Core) considerNamedBy(source *contact, peers []ring.ID) {
	// Nearest first, so that those who would be pushed out again are never asked.
	slices.SortFunc(peers, func(a, b ring.ID) int { return ring.CompareDistance(c.id, a, b) })
	for _, id := range peers {
		if p := c.links.contacts[id]; p != nil && p.leaf != nil {
			continue
		}
		if _, dropped := c.leaves.departed[id]; dropped && id != source.id || c.outranked(id, c.leaves.candidates) {
			continue
		}
		if p := c.contact(id); p != nil && c.now >= p.bannedUntil {
			if p != source {
				p.route = source.routeBehind()
			}
			c.addCandidate(p)
		}
	}
}

func (c *Core) addCandidate(p *contact) {
	p.leaf = &leaf{ownSession: c.newNumber(), since: c.now}
	c.leaves.candidates = append(c.leaves.candidates, p)
	c.ask(p)
}

func (c *Core) updateLeaf(p *contact, m *wire.Announce) {
	if p.leaf == nil {
		p.leaf = &leaf{ownSession: c.newNumber()}
		c.tell(p)
	}
	l := p.leaf
	fresh := !l.member || l.session != m.Session
	changed := fresh || !l.claim.Equal(m.Claim)
	if fresh || len(m.Vouched.Minus(l.vouched)) > 0 {
		c.wakeParked()
	}
	if fresh {
		c.pairWith(p, m)
	}
	l.serial, l.session, l.claim, l.vouched = m.Serial, m.Session, m.Claim, m.Vouched
	c.meetNeighbour(p, m.Guest)
	if m.Asks {
		l.toTellAll = true
		c.tell(p)
	}
	if !l.member {
		c.admit(p)
	} else if changed {
		c.leavesChanged()
	}
	c.stir()
}

// pairWith starts a time in which two peers have each other in their leaf sets
// without a break. If both already vouch for a key, then each may have missed
// writes that the other saw: the ring was split.
func (c *Core) pairWith(p *contact, m *wire.Announce) {
	delete(c.leaves.departed, p.id)
	p.joined, p.leaf.since = true, c.now
	c.voidComparison(p)
	p.leaf.clash = m.Vouched.Overlaps(c.vouching.vouched)
	if p.leaf.clash || m.Clash {
		c.stopVouching()
		c.renewSoon()
	}
	if p.leaf.clash {
		c.tell(p)
	}
}

func (c *Core) admit(p *contact) {
	s := &c.leaves
	s.candidates = remove(s.candidates, p)
	s.members = slices.Insert(s.members, c.place(p.id), p)
	p.leaf.member, p.leaf.admitted, p.leaf.nextBeat = true, c.newNumber(), c.now+nearBeat
	if len(s.members) > 2*leavesASide {
		farthest := s.members[leavesASide]
		c.removeLeaf(farthest)
		c.turnAway(farthest)
	}
	if len(s.members) == 1 {
		c.onFirstNeighbour()
	}
	c.leavesChanged()
	// A newcomer asks everybody itself. This is for those that it does not know of yet.
	s.newsAt = min(s.newsAt, c.now+askAgain)
	c.dialLeaves()
}

// removeLeaf takes a contact out of the leaf set, or off the candidates.
func (c *Core) removeLeaf(p *contact) {
	if p.leaf != nil {
		c.voidComparison(p)
		c.leaves.members = remove(c.leaves.members, p)
		c.leaves.candidates = remove(c.leaves.candidates, p)
		p.leaf = nil
		c.table.stale = true
		if !p.direct() {
			c.reroute(p)
		}
		c.wakeParked()
	}
}

// dropLeaf gives up on a peer that is silent or faulty.
func (c *Core) dropLeaf(p *contact) { c.depart(p, 0) }

func (c *Core) onGoodbye(p *contact, m *wire.Goodbye) {
	if p.leaf != nil && m.Serial < p.leaf.serial {
		return // it has come back since
	}
	p.joined = false
	c.depart(p, m.Serial)
	for _, q := range c.links.ordered {
		if q == p || !q.direct() && slices.Contains(q.route, p.id) {
			c.lostTouch(q)
		}
	}
	if !c.linkedToRing() {
		c.joining.nextAsk = c.now // any neighbours that are left were reached through it
	}
	c.hurryPublishes()
}

func (c *Core) depart(p *contact, goodbyeSerial uint64) {
	if len(c.leaves.departed) < maxContacts {
		c.leaves.departed[p.id] = departure{c.now, goodbyeSerial}
	}
	wasMember := p.member()
	if c.removeLeaf(p); wasMember {
		c.afterLosingMember(goodbyeSerial != 0)
	}
}

func (c *Core) afterLosingMember(saidGoodbye bool) {
	c.leaves.nextRepair, c.merging.censusAt = c.now, 0
	if len(c.leaves.members) == 0 {
		c.onLastNeighbourGone(saidGoodbye)
	}
	c.leavesChanged()
}
