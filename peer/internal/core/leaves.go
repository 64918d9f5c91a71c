package core

import (
	"maps"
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
	ownSession uint64
	sentSerial uint64
	sentAt     time.Duration
	clash      bool

	toTell, toAsk, toTellAll bool

	admitted uint64 // a number from the series of serials, to tell who has heard of it
	nextBeat time.Duration
	duty     ring.Arcs // the keys that it claims, or will once it sees what this peer sees
}

type leafState struct {
	members    []*contact // clockwise from this peer, so the ends are its nearest
	candidates []*contact
	toTell     []*contact
	departed   map[ring.ID]departure
	span       ring.Arcs
	nextRepair time.Duration
	newsAt     time.Duration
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

// considerNamedBy asks those of the peers that belong in the leaf set to be in it.
func (c *Core) considerNamedBy(source *contact, peers []ring.ID) {
	for _, id := range peers {
		if _, dropped := c.leaves.departed[id]; dropped && id != source.id || !c.amongNearest(id, leavesASide) {
			continue
		}
		if p := c.contact(id); p != nil && p.leaf == nil && c.now >= p.bannedUntil {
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

// tell has an Announce sent to a leaf with the next Drain.
func (c *Core) tell(p *contact) {
	if !p.leaf.toTell {
		p.leaf.toTell = true
		c.leaves.toTell = append(c.leaves.toTell, p)
	}
}

func (c *Core) ask(p *contact) {
	p.leaf.toAsk = true
	c.tell(p)
}

func (c *Core) tellMembers() {
	for _, p := range c.leaves.members {
		c.tell(p)
	}
}

func (c *Core) sendAnnouncements() {
	for _, p := range c.leaves.toTell {
		if p.leaf != nil && p.leaf.toTell {
			announce := c.announceFor(p)
			c.send(p, &announce)
		}
	}
	c.leaves.toTell = c.leaves.toTell[:0]
}

func (c *Core) announceFor(p *contact) wire.Announce {
	l := p.leaf
	m := wire.Announce{
		Serial: c.newNumber(), Session: l.ownSession, Claim: c.vouching.claim, Vouched: c.vouching.vouched,
		Asks: l.toAsk || !l.member, Clash: l.clash,
	}
	if l.toTellAll {
		m.Leaves, m.Keepers = c.leafIDs(0), c.keeperNotices()
	} else if l.member {
		m.Leaves = c.leafIDs(l.sentSerial)
	}
	m.Leaves = remove(m.Leaves, p.id)
	l.sentSerial, l.sentAt = m.Serial, c.now
	l.toTell, l.toAsk, l.toTellAll = false, false, false
	return m
}

// leafIDs returns the members admitted since a serial.
func (c *Core) leafIDs(since uint64) (ids []ring.ID) {
	for _, p := range c.leaves.members {
		if p.leaf.admitted > since {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// turnAway tells a peer that there is no room for it, and who is nearer to it.
func (c *Core) turnAway(p *contact) {
	c.send(p, &wire.Announce{Serial: c.newNumber(), Leaves: c.leafIDs(0)})
}

func (c *Core) onAnnounce(p *contact, m *wire.Announce) {
	if m.Serial <= c.leaves.departed[p.id].serial {
		return
	}
	switch {
	case p.leaf != nil && m.Serial <= p.leaf.serial:
		// Overtaken on the way. The peers that it names are still news.
	case m.Session == 0:
		c.onTurnedAway(p, m)
	case p.member() || c.amongNearest(p.id, leavesASide):
		c.updateLeaf(p, m)
	default:
		c.removeLeaf(p)
		c.turnAway(p)
	}
	c.considerNamedBy(p, m.Leaves)
	c.noteKeepers(m.Keepers)
}

// onTurnedAway keeps asking: the leaf may count peers that this one knows to be dead.
func (c *Core) onTurnedAway(p *contact, m *wire.Announce) {
	if p.member() {
		c.removeLeaf(p)
		p.leaf = &leaf{ownSession: c.newNumber(), since: c.now, sentAt: c.now}
		c.leaves.candidates = append(c.leaves.candidates, p)
		c.afterLosingMember(false)
	}
	if p.leaf != nil {
		p.leaf.serial = m.Serial
	}
}

func (c *Core) updateLeaf(p *contact, m *wire.Announce) {
	if p.leaf == nil {
		p.leaf = &leaf{ownSession: c.newNumber()}
		c.tell(p)
	}
	l := p.leaf
	fresh := !l.member || l.session != m.Session
	changed := fresh || !l.claim.Equal(m.Claim)
	if fresh {
		c.pairWith(p, m)
	}
	l.serial, l.session, l.claim, l.vouched = m.Serial, m.Session, m.Claim, m.Vouched
	if m.Asks {
		l.toTellAll = true
		c.tell(p)
	}
	if !l.member {
		c.admit(p)
	} else if changed {
		c.leavesChanged()
	}
	c.wakeParked()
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
	c.lostTouch(p)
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
	c.leaves.nextRepair = c.now
	if len(c.leaves.members) == 0 {
		c.onLastNeighbourGone(saidGoodbye)
	}
	c.leavesChanged()
}

func (c *Core) tickLeaves() {
	s := &c.leaves
	maps.DeleteFunc(s.departed, func(_ ring.ID, d departure) bool { return c.now-d.at > quarantine })
	for _, p := range slices.Clone(s.candidates) {
		switch {
		case !c.amongNearest(p.id, leavesASide):
			c.removeLeaf(p)
		case c.now-max(p.leaf.since, p.heardAt) > candidateWait:
			c.dropLeaf(p)
		case c.now-p.leaf.sentAt >= askAgain:
			c.tryAnotherRoute(p)
			c.ask(p)
		}
	}
	if c.now >= s.newsAt {
		s.newsAt = never
		c.spreadNews()
	}
	if c.now >= s.nextRepair {
		c.repairLeaves()
	}
	c.dialLeaves()
}

// spreadNews tells the neighbours on either side of members that they have not been told of.
func (c *Core) spreadNews() {
	members := c.leaves.members
	for i, p := range members {
		if (i == 0 || i == len(members)-1) && len(c.leafIDs(p.leaf.sentSerial)) > 0 {
			c.tell(p)
		}
	}
}

// repairLeaves asks the outermost members who lies beyond them. When a whole
// side has died there are none, and the nearest links lead the way instead.
func (c *Core) repairLeaves() {
	s := &c.leaves
	s.nextRepair = c.now + repairInterval
	if len(s.members) == 2*leavesASide {
		c.ask(s.members[c.random.IntN(len(s.members))])
	} else if len(s.members) > 0 {
		opposite := c.place(c.id.WithDigit(0, c.id.Digit(0)^8))
		c.ask(s.members[max(opposite-1, 0)])
		c.ask(s.members[min(opposite, len(s.members)-1)])
		if c.anyContact(func(p *contact) bool { return p.leaf == nil && c.usable(p) }) != nil {
			s.nextRepair = c.now + candidateWait // the ring is larger than this
		}
	}
	for _, p := range c.nearestStrangers() {
		if p != nil && p.leaf == nil && c.outflanks(p.id) {
			c.addCandidate(p)
		}
	}
}

// nearestStrangers returns the nearest linked peer on each side that is not a leaf.
func (c *Core) nearestStrangers() (nearest [2]*contact) {
	for _, p := range c.links.ordered {
		if p.leaf != nil || !c.usable(p) {
			continue
		}
		if nearest[0] == nil || p.id.Minus(c.id).Compare(nearest[0].id.Minus(c.id)) < 0 {
			nearest[0] = p
		}
		if nearest[1] == nil || c.id.Minus(p.id).Compare(c.id.Minus(nearest[1].id)) < 0 {
			nearest[1] = p
		}
	}
	return nearest
}

// outflanks reports whether a peer is worth asking now. For a few missing
// members the outermost know better, so it must be near enough to share keys.
func (c *Core) outflanks(id ring.ID) bool {
	if len(c.leaves.members) == 2*leavesASide {
		return c.amongNearest(id, leavesASide)
	}
	return c.amongNearest(id, replicas)
}

// dialLeaves opens the missing links, nearest first. The lower id of a pair
// dials; the higher does only if that has not worked.
func (c *Core) dialLeaves() {
	members := c.leaves.members
	dialling := 0
	for i := range members {
		p := members[i/2]
		if i%2 == 1 {
			p = members[len(members)-1-i/2]
		}
		switch {
		case p.opening != nil:
			if p.opening.dialled && c.now-p.opening.since < firstWait {
				dialling++
			}
		case p.link != nil || c.now < p.dialAfter || !c.usable(p) || dialling >= leafDials:
		case c.id.Compare(p.id) < 0 || c.now-p.leaf.since > answerWait:
			if c.dial(p, forLeaf) {
				dialling++
			}
		}
	}
}
