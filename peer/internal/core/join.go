package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// nextIntroduction is how long a newcomer waits for one member before it tries the next too.
	nextIntroduction = 2 * time.Second
	seekInterval     = 2 * time.Second
	// foundingWait is how long a peer with no ring keeps a seeker waiting before
	// the two found one, which the lower id does. Usually it is about to join the ring that exists.
	foundingWait = 5 * time.Second
	// lifeSign is how long a peer that the server named has to answer an offer
	// before others go on without it. The server lists frozen tabs too.
	lifeSign      = 4 * time.Second
	maxIntroduced = 8
	// blockedTime is how long a link that would not open is held against the way
	// to the others. It outlasts one more attempt.
	blockedTime = 2*smallAskInterval + openWait
)

type joinState struct {
	hub, hubFailed bool
	listed         bool // the server's last list had other members
	blockedUntil   time.Duration
	// alone is set when there is reason to think that nobody else can be reached.
	// A peer with no neighbours that is not alone is still looking for them.
	alone bool
	out   bool // it has left, or has stepped out until its storage works
	left  bool

	lonelySince time.Duration
	joinedAt    time.Duration
	introduced  []ring.ID // still to be tried
	tried       bool      // some were
	nextDial    time.Duration
	nextSeek    time.Duration
	nextAsk     time.Duration
	askedAt     time.Duration

	trouble Trouble
	detail  string
}

func (c *Core) inRing() bool { return len(c.leaves.members) > 0 || c.joining.alone }

// Introduced takes the server's list of some other members.
func (c *Core) Introduced(members []ring.ID) {
	j := &c.joining
	members = remove(slices.Clone(members[:min(len(members), maxIntroduced)]), c.id)
	j.hub, j.hubFailed, j.listed = true, false, len(members) > 0
	switch {
	case j.out:
	case c.linkedToRing():
		c.checkIntroduced(members)
	case len(members) > 0:
		c.noteCensus()
		j.introduced, j.nextDial = c.leaversLast(members), c.now
		j.nextAsk = c.now + smallAskInterval
		c.dialIntroduced()
	case !c.inRing():
		c.becomeAlone()
	default:
		c.noteCensus()
	}
}

// leaversLast puts off those that have said goodbye. The server names them until
// they hang up, but also when they have come back.
func (c *Core) leaversLast(members []ring.ID) []ring.ID {
	slices.SortStableFunc(members, func(a, b ring.ID) int {
		return cmp.Compare(c.leaves.departed[a].serial, c.leaves.departed[b].serial)
	})
	return members
}

// HubLost says that the server cannot be reached. A ring goes on without it. A
// peer that is alone can no longer know that it is, so its publishes wait.
func (c *Core) HubLost() {
	j := &c.joining
	j.hub, j.hubFailed, j.introduced, j.tried = false, true, nil, false
	if j.alone {
		j.alone, j.lonelySince = false, c.now
		c.stopVouching()
		c.leavesChanged()
		c.tellJoined()
	}
}

// blocked reports whether links to the members that the server names fail to
// open. Members that do not answer at all prove nothing: they may be asleep.
func (c *Core) blocked() bool {
	return c.joining.alone && c.joining.listed && c.now < c.joining.blockedUntil
}

func (c *Core) linkedToRing() bool {
	return slices.ContainsFunc(c.links.ordered, func(p *contact) bool { return p.direct() && p.joined })
}

func (c *Core) dialIntroduced() {
	j := &c.joining
	for len(j.introduced) > 0 && c.now >= j.nextDial {
		p := c.contact(j.introduced[0])
		j.introduced, j.tried = j.introduced[1:], true
		if p == nil || p.direct() || c.now < p.bannedUntil {
			continue
		}
		if l := p.opening; l != nil && !l.viaHub && (!l.dialled || !l.answered) {
			c.hangUp(l) // its signals went by way of the ring, which is now out of reach
		}
		if c.dial(p, forIntroduction) {
			j.nextDial = c.now + nextIntroduction
		}
	}
}

func (c *Core) tickJoin() {
	j := &c.joining
	linked := c.linkedToRing()
	if linked {
		j.introduced, j.tried = nil, false
	}
	c.dialIntroduced()
	c.tickProbes()
	if len(c.leaves.members) == 0 && c.now >= j.nextSeek {
		if through := c.anyContact((*contact).direct); through != nil {
			c.seekNeighboursThrough(through)
		}
	}
	if !c.inRing() && j.tried && len(j.introduced) == 0 && !c.mayYetJoin() {
		j.tried = false
		if j.trouble == None {
			c.becomeAlone()
		}
	}
	if !linked && !j.alone && len(j.introduced) == 0 && !j.tried {
		j.nextAsk = min(j.nextAsk, j.askedAt+seekInterval)
	}
	if j.hub && c.now >= j.nextAsk {
		c.askHub()
	}
}

// mayYetJoin reports whether an attempt is still under way.
func (c *Core) mayYetJoin() bool {
	return slices.ContainsFunc(c.links.ordered, func(p *contact) bool {
		return c.beingIntroduced(p) || p.link != nil && (p.direct() || c.now-p.link.since < answerWait)
	})
}

func (c *Core) beingIntroduced(p *contact) bool {
	l := p.opening
	return l != nil && l.dialled && l.viaHub && (l.answered || c.now-l.since < lifeSign)
}

func (c *Core) anyContact(suits func(*contact) bool) (chosen *contact) {
	count := 0
	for _, p := range c.links.ordered {
		if suits(p) {
			if count++; c.random.IntN(count) == 0 {
				chosen = p
			}
		}
	}
	return chosen
}

func (c *Core) becomeAlone() {
	j := &c.joining
	j.alone, j.trouble, j.detail = true, None, ""
	c.leavesChanged()
	c.hold(c.ownRecordsIn(ring.Whole())) // alone, a recall ends at once
	c.tellJoined()
}

// tellJoined tells the other end of each link whether it may route through this peer.
func (c *Core) tellJoined() {
	for _, p := range c.links.ordered {
		if p.link != nil {
			c.ping(p.link)
		}
	}
}

// onFirstNeighbour ends a time without any.
func (c *Core) onFirstNeighbour() {
	j := &c.joining
	if j.alone {
		// What it knew while alone is not all that the others know.
		c.stopVouching()
	}
	j.alone, j.trouble, j.detail = false, None, ""
	j.joinedAt, j.blockedUntil = c.now, 0
	c.tellJoined()
	c.renewSoon()
}

// onLastNeighbourGone tells being left behind from being cut off. A peer that
// may be cut off keeps its publishes pending until the server says otherwise.
func (c *Core) onLastNeighbourGone(saidGoodbye bool) {
	c.joining.lonelySince, c.joining.nextAsk = c.now, c.now
	c.stopVouching()
	if saidGoodbye && c.joining.hub && !c.linkedToRing() && len(c.leaves.candidates) == 0 {
		c.becomeAlone()
	} else {
		c.tellJoined()
	}
}

// seekNeighboursThrough routes a join to this peer's own id, in the contact's ring.
func (c *Core) seekNeighboursThrough(p *contact) {
	c.joining.nextSeek = c.now + seekInterval
	c.sendHop(p, &wire.Seek{Seeker: c.id, Key: c.id}, 0)
}

// onJoinPassing gives a newcomer the row of the table that suits its id too.
func (c *Core) onJoinPassing(m *wire.Seek) {
	row := ring.SharedDigits(c.id, m.Seeker)
	var peers []ring.ID
	for _, p := range c.tableEntries() {
		if ring.SharedDigits(c.id, p.id) == row && p.id != m.Seeker {
			peers = append(peers, p.id)
		}
	}
	if len(peers) > 0 {
		c.answerSeek(m, &wire.Found{Peers: peers})
	}
}

// onJoinArrived gives a newcomer the leaf set of the peer nearest to it.
func (c *Core) onJoinArrived(m *wire.Seek) (served bool) {
	if !c.inRing() && (c.now-c.joining.lonelySince < foundingWait || c.linkedToRing() || c.id.Compare(m.Seeker) > 0) {
		return false
	}
	if c.stillMeetingNearer(m.Seeker) {
		return false
	}
	c.answerSeek(m, &wire.Found{Leaves: true, Peers: c.leafIDs(0)})
	return true
}

// stillMeetingNearer reports whether this peer is a newcomer too, and only seems the
// nearest to a seeker, who may belong anywhere, because its neighbours have not all answered.
func (c *Core) stillMeetingNearer(seeker ring.ID) bool {
	return c.now-c.joining.joinedAt < candidateWait && slices.ContainsFunc(c.leaves.candidates, func(p *contact) bool {
		return p.id != seeker && ring.Nearer(seeker, p.id, c.id)
	})
}

func (c *Core) answerSeek(m *wire.Seek, found *wire.Found) {
	back := slices.Clone(m.Trail)
	slices.Reverse(back)
	if p := c.links.contacts[m.Seeker]; p != nil && p.direct() || len(back) == 0 && p != nil {
		c.send(p, found)
	} else {
		c.sendBy(back, m.Seeker, found)
	}
}

func (c *Core) onFound(p *contact, m *wire.Found) {
	if m.Leaves {
		c.considerNamedBy(p, append(m.Peers, p.id))
	} else {
		c.hintSlots(p, m.Peers)
	}
}

func (c *Core) refused(trouble Trouble, detail string) {
	if len(c.leaves.members) == 0 && !c.joining.alone {
		c.joining.trouble, c.joining.detail = trouble, detail
	}
}

func (c *Core) refusedForLookAhead(theirs int) {
	c.refused(OtherLookAhead, fmt.Sprintf("the network's look-ahead is %d, and this peer's is %d", theirs, c.config.LookAhead))
}

func (c *Core) refusedForVersion(theirs byte) {
	trouble := NewerVersion
	if theirs < wire.Version {
		trouble = OlderVersion
	}
	c.refused(trouble, fmt.Sprintf("the network speaks protocol version %d, and this peer speaks %d", theirs, wire.Version))
}

// Leave says goodbye and closes all links. What is stored stays.
func (c *Core) Leave() {
	c.joining.left = true
	c.noteSeen()
	c.stepOut()
	for _, p := range c.links.ordered {
		for _, l := range []*link{p.link, p.opening} {
			if l != nil {
				c.hangUp(l)
			}
		}
	}
}

// stepOut leaves the ring but keeps the links.
func (c *Core) stepOut() {
	if c.joining.out {
		return
	}
	c.settle()
	c.joining.out, c.joining.alone = true, false
	goodbye := &wire.Goodbye{Serial: c.newNumber()}
	for _, p := range c.links.ordered {
		if p.link != nil || p.leaf != nil {
			c.send(p, goodbye)
		}
		p.leaf, p.hops = nil, hopState{}
	}
	c.leaves.members, c.leaves.candidates, c.leaves.toTell = nil, nil, nil
	c.leavesChanged()
}

func (c *Core) stepIn() {
	if j := &c.joining; j.out && !j.left {
		j.out, j.lonelySince, j.nextAsk = false, c.now, c.now
	}
}
