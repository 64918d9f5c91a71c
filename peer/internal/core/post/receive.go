package post

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// Documents that wait their turn in memory are bounded by these. They are not
	// acknowledged, so their publisher sends them again.
	maxEarly      = 4096
	maxEarlyBytes = 64 << 20
	earlyTime     = time.Minute
)

// receiving is the documents that come straight from their publishers.
type receiving struct {
	streams    map[ring.ID]*inStream
	early      int
	earlyBytes int
	acks       []*wire.DeliveryAck // that are due
}

// An inStream puts one publisher's documents in order, and opens them one at a time.
type inStream struct {
	publisher ring.ID
	arrivals  []*arrival // by publication number
	opening   bool
	search    search
}

type arrival struct {
	envelope wire.Envelope
	place
	settled   bool // all before it are delivered, or are mail
	firsthand bool
	at        time.Duration
}

func (in *receiving) count(a *arrival, sign int) {
	in.early += sign
	in.earlyBytes += sign * len(a.envelope.Body)
}

func (p *Post) receive(a arrival) {
	id, in := a.envelope.ID(), &p.receiving
	if !p.t.Allows(&a.envelope, true) {
		return
	}
	if p.ledger.has(id) {
		p.passRepeat(id, a.place)
		p.acknowledge(id, wire.Delivered)
		return
	}
	if p.replay != nil && in.streams[id.Publisher] == nil {
		p.replay.turnAway(id.Publisher)
		p.acknowledge(id, wire.Absent)
		return
	}
	s := in.streams[id.Publisher]
	if s == nil {
		s = &inStream{publisher: id.Publisher}
		in.streams[id.Publisher] = s
	}
	i, known := slices.BinarySearchFunc(s.arrivals, id.Number, func(a *arrival, number uint64) int {
		return cmp.Compare(a.envelope.Number, number)
	})
	full := in.early >= maxEarly || in.earlyBytes >= maxEarlyBytes
	switch a.at = p.t.Now(); {
	case known:
		s.arrivals[i].settled, s.arrivals[i].at = s.arrivals[i].settled || a.settled, a.at
	case !full || i == 0 && !s.opening && p.ledger.hole(s.publisher, a.place) == 0:
		s.arrivals = slices.Insert(s.arrivals, i, &a)
		in.count(&a, +1)
	}
	p.advanceStream(s)
}

func (p *Post) advanceStream(s *inStream) {
	if s == nil || s.opening {
		return
	}
	if len(s.arrivals) == 0 {
		delete(p.receiving.streams, s.publisher)
		return
	}
	a := s.arrivals[0]
	if !p.ledger.has(a.envelope.ID()) && p.ledger.hole(s.publisher, a.place) > 0 {
		// What is missing may be on its way, or among what has waited.
		if !a.settled || len(p.backlog.queue) > 0 || !p.searchedInVain(&s.search) {
			return
		}
	}
	s.opening, s.search = true, search{}
	p.matcher.Open(a.envelope, match.Opening{Firsthand: a.firsthand}, func(opened match.Opened) {
		s.opening = false
		// What came for the hole while the job ran goes first after all.
		if s.arrivals[0] == a {
			s.arrivals[0], s.arrivals = nil, s.arrivals[1:]
			p.receiving.count(a, -1)
			if !opened.Forged {
				t := taking{Kept: wire.Kept{Envelope: a.envelope, StampUS: p.t.WallMS() * 1000}, at: &a.place}
				p.acknowledge(a.envelope.ID(), p.take(t, opened))
				p.t.MarkDue()
			}
		}
		p.advanceStream(s)
	})
}

// acknowledge tells the publisher, once the ledger is on disk.
func (p *Post) acknowledge(id wire.PublicationID, outcome wire.Outcome) {
	p.t.AfterWrite(func() {
		in := &p.receiving
		i := slices.IndexFunc(in.acks, func(m *wire.DeliveryAck) bool {
			return m.Publisher == id.Publisher && m.Outcome == outcome && len(m.Numbers) < wire.MaxBatch
		})
		if i < 0 {
			i, in.acks = len(in.acks), append(in.acks, &wire.DeliveryAck{Publisher: id.Publisher, Outcome: outcome})
		}
		in.acks[i].Numbers = append(in.acks[i].Numbers, id.Number)
		p.t.MarkDue()
	})
}

// sendAcknowledgements signs once for all that one write has stored.
func (p *Post) sendAcknowledgements() {
	for _, m := range p.receiving.acks {
		if m.Firsthand = m.Publisher == p.t.ID(); !m.Firsthand && m.Outcome != wire.Absent {
			m.Seal = p.config.Sealer.Seal(m)
		} else {
			m.About = new(p.t.ID())
		}
		p.ring.Route(m)
	}
	p.receiving.acks = nil
}

func (p *Post) tickReceiving() {
	in := &p.receiving
	for _, publisher := range sortedIDs(in.streams) {
		s := in.streams[publisher]
		if s.opening {
			continue
		}
		s.arrivals = slices.DeleteFunc(s.arrivals, func(a *arrival) bool {
			abandoned := p.t.Now()-a.at > earlyTime
			if abandoned {
				in.count(a, -1)
			}
			return abandoned
		})
		p.advanceStream(s)
	}
	if p.ring.InRing() && p.t.SureMS()-p.t.Memo().SeenMS >= seenInterval.Milliseconds() {
		p.noteAbsence()
		p.NoteSeen()
	}
}
