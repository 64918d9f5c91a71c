package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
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

// merging finds peers of this network that are not in this ring, and joins
// theirs. The new neighbours tell their own, and the two rings close like a zip.
type merging struct {
	probes         []probe
	censusAt       time.Duration // 0 if there has been none since the ring shrank
	censusAnswered bool
}

// A probe checks that a peer whom the server named can be reached by routing.
type probe struct {
	peer ring.ID
	due  time.Duration
}

func (o *Overlay) askHub() {
	interval := askInterval
	if o.leaves.small() {
		interval = smallAskInterval
	}
	o.joining.askedAt = o.t.Now()
	o.joining.nextAsk = o.t.Now() + interval + time.Duration(o.t.Random().Int64N(int64(interval/4)))
	o.t.Emit(AskHub{})
}

// checkIntroduced takes the server's list for a peer that has a ring.
func (o *Overlay) checkIntroduced(peers []ring.ID) {
	o.noteCensus()
	for _, id := range peers {
		switch {
		case o.leaves.byID[id] != nil:
		case o.leaves.small():
			o.joinRingOf(id)
		case len(o.merging.probes) == 0:
			o.merging.probes = append(o.merging.probes, probe{id, o.t.Now() + probeWait})
			o.Route(&wire.Probe{From: o.t.ID(), To: id})
		}
	}
}

func (o *Overlay) joinRingOf(id ring.ID) {
	switch p, now := o.mesh.Contact(id), o.t.Now(); {
	case p == nil:
	case p.Direct():
		o.seekNeighboursThrough(p)
	case now >= p.DialAfter || o.merging.censusAt != 0 && now >= p.BannedUntil:
		o.table.dial(p, mesh.ForIntroduction)
	}
}

// OnProbe takes a Probe that has arrived.
func (o *Overlay) OnProbe(m *wire.Probe) {
	if m.Reply {
		o.merging.probes = slices.DeleteFunc(o.merging.probes, func(p probe) bool { return p.peer == m.From })
	} else {
		o.Route(&wire.Probe{From: o.t.ID(), To: m.From, Reply: true})
	}
}

func (o *Overlay) tickProbes() {
	s, now := &o.merging, o.t.Now()
	for len(s.probes) > 0 && now >= s.probes[0].due {
		o.joinRingOf(s.probes[0].peer)
		s.probes = s.probes[1:]
	}
	if s.censusAt != 0 && now-s.censusAt > censusTime {
		s.censusAt = 0
	}
}

func (o *Overlay) noteCensus() {
	o.merging.censusAnswered = true
	o.t.MarkDue()
}

// CensusTaken reports whether a Recall would reach all that can be reached. A
// small ring may be an island, so it first asks the server who else there is.
func (o *Overlay) CensusTaken() bool {
	s, now := &o.merging, o.t.Now()
	if !o.leaves.small() || !o.joining.hub {
		return true
	}
	if s.censusAt == 0 {
		s.censusAt, s.censusAnswered = max(now, 1), false
		o.askHub()
	}
	meeting := func(p *mesh.Contact) bool {
		return !isMember(p) && (p.Role == mesh.Candidate || beingIntroduced(p, now) ||
			p.Link != nil && p.Link.ViaHub && now-p.Link.Since < seekInterval)
	}
	return now-s.censusAt > censusWait || s.censusAnswered && !slices.ContainsFunc(o.mesh.Contacts(), meeting)
}
