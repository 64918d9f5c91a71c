package post

import (
	"cmp"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// gapWait is how long a hole that no retry will fill is given to be filled by
	// mail that is still on its way, from a holder that has just come back.
	gapWait = 30 * time.Second
	// Documents that wait their turn in memory are bounded by these. They are not
	// acknowledged, so their publisher sends them again.
	maxEarly      = 4096
	maxEarlyBytes = 64 << 20
	earlyTime     = 2 * time.Minute
)

type receiving struct {
	streams    map[ring.ID]*inStream
	cursors    cursors // the last document taken from each publisher
	early      int
	earlyBytes int
}

// An inStream puts one publisher's documents in order, and opens them one at a time.
type inStream struct {
	publisher ring.ID
	arrivals  []*arrival // by publication number
	opening   bool
	holeSince time.Duration // 0 if there is no hole, or it may yet be filled
}

// An arrival is a document that has reached its subscriber, by delivery, as mail or both.
type arrival struct {
	envelope wire.Envelope
	sequence uint64
	settled  bool // the publisher will not send what comes before it again
	toAck    bool
	mail     *records.Held
	at       time.Duration
}

// count leaves out mail, whose bytes are the store's.
func (in *receiving) count(a *arrival, sign int) {
	if a.mail == nil {
		in.early += sign
		in.earlyBytes += sign * len(a.envelope.Body)
	}
}

func (p *Post) receive(a arrival) {
	id, in := a.envelope.ID(), &p.receiving
	// The publication's number is signed, so a replay is a duplicate whatever its sequence number.
	if id.Number <= in.cursors.byPeer[id.Publisher].Number {
		p.acknowledge(&a, wire.Delivered)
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
	switch {
	case known:
		same := s.arrivals[i]
		in.count(same, -1)
		same.settled, same.toAck, same.mail = same.settled || a.settled, same.toAck || a.toAck, cmp.Or(a.mail, same.mail)
		same.at = p.t.Now()
		in.count(same, +1)
	case a.mail != nil || !full || i == 0 && !s.opening && p.follows(s, &a):
		a.at = p.t.Now()
		s.arrivals = slices.Insert(s.arrivals, i, &a)
		in.count(&a, +1)
	}
	p.advanceStream(s)
}

// follows reports whether there is no hole before a document. A publisher that
// has forgotten this subscriber starts again from 1, so after a long silence a
// number that fits may belong to a new sequence, whose start is still on its way.
func (p *Post) follows(s *inStream, a *arrival) bool {
	last := p.receiving.cursors.byPeer[s.publisher]
	mayBeForgotten := p.t.WallMS()-last.UsedMS > (sentCursorDays-mailKeptDays-2)*turn.DayMS
	return a.sequence == 1 || a.sequence == last.Sequence+1 && (a.settled || !mayBeForgotten)
}

func (p *Post) advanceStream(s *inStream) {
	if s.opening {
		return
	}
	if len(s.arrivals) == 0 {
		delete(p.receiving.streams, s.publisher)
		return
	}
	a := s.arrivals[0]
	if !p.follows(s, a) {
		// Only while it vouches for its own id does a peer know that it has all its mail.
		if !a.settled || !p.records.Answers(p.t.ID()) || p.ring.Alone() {
			s.holeSince = 0
			return
		}
		if s.holeSince = cmp.Or(s.holeSince, p.t.Now()); p.t.Now()-s.holeSince < gapWait {
			return
		}
	}
	s.opening, s.holeSince = true, 0
	p.matcher.Open(a.envelope, func(opened match.Opened) {
		s.opening = false
		// What came for the hole while the job ran goes first after all.
		if s.arrivals[0] == a {
			s.arrivals[0], s.arrivals = nil, s.arrivals[1:]
			p.receiving.count(a, -1)
			if !opened.Forged {
				p.take(a, opened)
			}
		}
		p.advanceStream(s)
	})
}

// acknowledge tells the publisher, or the mail's holders, once the cursor is on disk.
func (p *Post) acknowledge(a *arrival, outcome wire.Outcome) {
	p.t.AfterWrite(func() {
		if a.toAck {
			p.ring.Route(&wire.DeliveryAck{Publication: a.envelope.ID(), Subscriber: p.t.ID(), Outcome: outcome})
		}
		if a.mail != nil {
			p.records.Put([]wire.Record{mailTombstone(a.mail)}, func() {})
		}
	})
}

func (p *Post) tickReceiving() {
	in := &p.receiving
	for _, publisher := range sortedIDs(in.streams) {
		s := in.streams[publisher]
		if s.opening {
			continue
		}
		s.arrivals = slices.DeleteFunc(s.arrivals, func(a *arrival) bool {
			abandoned := a.mail == nil && p.t.Now()-a.at > earlyTime
			if abandoned {
				in.count(a, -1)
			}
			return abandoned
		})
		p.advanceStream(s)
	}
	if p.ring.InRing() && p.t.WallMS()-p.t.Memo().SeenMS >= seenInterval.Milliseconds() {
		p.noteAbsence()
		p.NoteSeen()
	}
}
