package post

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// How much may be on its way to one subscriber. A slow one falls behind alone.
const (
	window      = 32
	windowBytes = 8 << 20
)

type sending struct {
	streams map[ring.ID]*outStream
	ready   []*outStream // those that may have something to send
	cursors cursors      // the last number given to each subscriber
}

// An outStream is what this publisher owes one subscriber, in order.
type outStream struct {
	subscriber ring.ID
	parcels    []parcel
	sent       int // how many of the first are under way
	sentBytes  int
	retry      turn.Retry
}

type parcel struct {
	publication *publication
	sequence    uint64
	outcome     wire.Outcome // 0 until it is acknowledged
}

func (p *Post) startDelivery(u *publication) {
	if len(u.Recipients) == 0 {
		p.finish(u)
	}
	for _, recipient := range u.Recipients {
		s := p.sending.streams[recipient.Subscriber]
		if s == nil {
			s = &outStream{subscriber: recipient.Subscriber}
			p.sending.streams[s.subscriber] = s
		}
		s.parcels = append(s.parcels, parcel{publication: u, sequence: recipient.Sequence})
		p.sending.ready = append(p.sending.ready, s)
	}
	p.t.MarkDue()
}

// sendParcels sends each document once, for all the streams that have room for it.
func (p *Post) sendParcels() {
	if len(p.sending.ready) == 0 || !p.ring.InRing() {
		return
	}
	var deliveries []*wire.Delivery
	byPublication := map[*publication]*wire.Delivery{}
	for _, s := range p.sending.ready {
		for ; s.sent < min(len(s.parcels), window) && s.sentBytes < windowBytes; s.sent++ {
			next := s.parcels[s.sent]
			s.sentBytes += next.publication.size
			if s.sent == 0 {
				s.retry.Start(p.t.Now(), s.sentBytes)
			}
			if next.outcome != 0 {
				continue
			}
			m := byPublication[next.publication]
			if m == nil {
				m = &wire.Delivery{Envelope: next.publication.Envelope}
				byPublication[next.publication], deliveries = m, append(deliveries, m)
			}
			m.Recipients = append(m.Recipients, wire.Recipient{Subscriber: s.subscriber, Sequence: next.sequence, Settled: s.sent == 0})
		}
	}
	p.sending.ready = nil
	slices.SortFunc(deliveries, func(a, b *wire.Delivery) int { return cmp.Compare(a.Envelope.Number, b.Envelope.Number) })
	for _, m := range deliveries {
		p.ring.Route(m)
	}
}

// OnDeliveryAck counts a document as done for a subscriber only when all before
// it are. A receipt thus means that nothing can hold the document back.
func (p *Post) OnDeliveryAck(m *wire.DeliveryAck) {
	s := p.sending.streams[m.Subscriber]
	if s == nil {
		return
	}
	for i := range s.parcels[:min(len(s.parcels), window)] {
		if sent := &s.parcels[i]; sent.publication.Envelope.Number == m.Publication.Number && sent.outcome == 0 {
			sent.outcome = m.Outcome
		}
	}
	for len(s.parcels) > 0 && s.parcels[0].outcome != 0 {
		done := s.parcels[0]
		s.parcels[0], s.parcels = parcel{}, s.parcels[1:]
		if s.sent > 0 {
			s.sent, s.sentBytes = s.sent-1, s.sentBytes-done.publication.size
		}
		s.retry.Restart(p.t.Now(), s.sentBytes)
		p.countOutcome(done.publication, done.outcome)
	}
	if len(s.parcels) == 0 {
		delete(p.sending.streams, s.subscriber)
	} else if s.sent < len(s.parcels) {
		p.sending.ready = append(p.sending.ready, s)
		p.t.MarkDue()
	}
}

func (p *Post) countOutcome(u *publication, outcome wire.Outcome) {
	switch outcome {
	case wire.Delivered:
		u.delivered++
	case wire.Stored:
		u.stored++
	case wire.Unwanted:
	}
	if u.waiting--; u.waiting == 0 {
		p.finish(u)
	}
}

func (p *Post) tickSending() {
	for _, subscriber := range sortedIDs(p.sending.streams) {
		if s := p.sending.streams[subscriber]; s.sent > 0 && s.retry.Expired(p.t.Now()) {
			s.sent, s.sentBytes = 0, 0
			p.sending.ready = append(p.sending.ready, s)
		}
	}
	if len(p.sending.ready) > 0 {
		p.t.MarkDue()
	}
}
