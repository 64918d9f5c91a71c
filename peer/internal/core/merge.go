package core

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// Members ask the server for others this often, to find out if the ring has split.
	askInterval      = 30 * time.Second
	smallAskInterval = 10 * time.Second // in a ring that fits in a leaf set, as a part cut off often does
	probeWait        = 5 * time.Second
	// A census is good for censusTime, and is waited for no longer than censusWait.
	censusTime = 20 * time.Second
	censusWait = 8 * time.Second
)

// mergeState finds peers of this network that are not in this ring, and joins
// theirs. The new neighbours tell their own, and the two rings close like a zip.
type mergeState struct {
	probes []probe
	// A census asks the server who else there is before a small ring recalls
	// records. The ring may be an island, and its recall would then find too few.
	censusAt       time.Duration // 0 if there has been none since the ring shrank
	censusAnswered bool
}

// A probe checks that a peer whom the server named can be reached by routing.
type probe struct {
	peer ring.ID
	due  time.Duration
}

func (c *Core) smallRing() bool { return len(c.leaves.members) < 2*leavesASide }

func (c *Core) askHub() {
	interval := askInterval
	if c.smallRing() {
		interval = smallAskInterval
	}
	c.joining.askedAt = c.now
	c.joining.nextAsk = c.now + interval + time.Duration(c.random.Int64N(int64(interval/4)))
	c.emit(AskHub{})
}

// checkIntroduced takes the server's list for a peer that has a ring.
func (c *Core) checkIntroduced(peers []ring.ID) {
	c.noteCensus()
	for _, id := range peers {
		if p := c.links.contacts[id]; p != nil && p.leaf != nil {
			continue
		}
		if c.smallRing() {
			c.joinRingOf(id)
		} else if len(c.merging.probes) == 0 {
			c.merging.probes = append(c.merging.probes, probe{id, c.now + probeWait})
			c.route(&wire.Probe{From: c.id, To: id})
		}
	}
}

func (c *Core) joinRingOf(id ring.ID) {
	switch p := c.contact(id); {
	case p == nil:
	case p.direct():
		c.seekNeighboursThrough(p)
	case c.now >= p.dialAfter || c.merging.censusAt != 0 && c.now >= p.bannedUntil:
		c.dial(p, forIntroduction)
	}
}

func (c *Core) onProbe(m *wire.Probe) {
	if m.Reply {
		c.merging.probes = slices.DeleteFunc(c.merging.probes, func(p probe) bool { return p.peer == m.From })
	} else {
		c.route(&wire.Probe{From: c.id, To: m.From, Reply: true})
	}
}

func (c *Core) tickProbes() {
	s := &c.merging
	for len(s.probes) > 0 && c.now >= s.probes[0].due {
		c.joinRingOf(s.probes[0].peer)
		s.probes = s.probes[1:]
	}
	if s.censusAt != 0 && c.now-s.censusAt > censusTime {
		s.censusAt = 0
	}
}

func (c *Core) noteCensus() {
	c.merging.censusAnswered = true
	c.stir()
}

// censusTaken reports whether a recall may start, and takes a census if one is needed.
func (c *Core) censusTaken() bool {
	s := &c.merging
	if !c.smallRing() || !c.joining.hub {
		return true
	}
	if s.censusAt == 0 {
		s.censusAt, s.censusAnswered = max(c.now, 1), false
		c.askHub()
	}
	meeting := func(p *contact) bool {
		return !p.member() && (p.leaf != nil || c.beingIntroduced(p) ||
			p.link != nil && p.link.viaHub && c.now-p.link.since < seekInterval)
	}
	return c.now-s.censusAt > censusWait || s.censusAnswered && !slices.ContainsFunc(c.links.ordered, meeting)
}
