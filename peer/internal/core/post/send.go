package post

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// How much may be on its way to one subscriber. A slow one falls behind alone.
const (
	window      = 256
	windowBytes = 8 << 20
	// A subscriber that has taken nothing for patience, or is that far behind with
	// half the outbox, counts as absent for slowTime. Its documents go as mail.
	patience = 15 * time.Second
	slowTime = time.Minute
)

type sending struct {
	streams   map[ring.ID]*outStream
	ready     []*outStream // those that may have something to send
	slowUntil map[ring.ID]time.Duration
	cursors   cursors // the last number given to each subscriber
}

// An outStream is what this publisher owes one subscriber, in order.
type outStream struct {
	subscriber ring.ID
	parcels    []parcel
	sent       int // how many of the first are under way
	sentBytes  int
	retry      turn.Retry
	stalled    time.Duration // in a ring, since the last sign of progress
}

type parcel struct {
	publication *publication
	recipient   wire.Recipient
	queuedAt    time.Duration
	outcome     wire.Outcome // 0 until it is acknowledged
}

func (p *Post) startDelivery(u *publication) {
	if len(u.Addressed) == 0 {
		u.phase = answered
	}
	for _, recipient := range u.Addressed {
		if p.t.Now() < p.sending.slowUntil[recipient.Subscriber] {
			p.countOutcome(parcel{publication: u, recipient: recipient, outcome: wire.Absent})
			continue
		}
		s := p.sending.streams[recipient.Subscriber]
		if s == nil {
			s = &outStream{subscriber: recipient.Subscriber}
			p.sending.streams[s.subscriber] = s
		}
		s.parcels = append(s.parcels, parcel{publication: u, recipient: recipient, queuedAt: p.t.Now()})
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
				m = &wire.Delivery{Envelope: next.publication.Envelope, Firsthand: true}
				byPublication[next.publication], deliveries = m, append(deliveries, m)
			}
			next.recipient.Settled = s.sent == 0 && next.recipient.After < p.outbox.queue[0].Envelope.Number
			m.Recipients = append(m.Recipients, next.recipient)
		}
	}
	p.sending.ready = nil
	slices.SortFunc(deliveries, func(a, b *wire.Delivery) int { return cmp.Compare(a.Envelope.Number, b.Envelope.Number) })
	for _, m := range deliveries {
		p.ring.Route(m)
	}
}

// OnDeliveryAck counts a document as done for a subscriber only when all before it are.
func (p *Post) OnDeliveryAck(m *wire.DeliveryAck) {
	s := p.sending.streams[m.Subscriber]
	if s == nil || !p.believes(*m) {
		return
	}
	slices.Sort(m.Numbers)
	for i := range s.parcels[:min(len(s.parcels), window)] {
		if _, named := slices.BinarySearch(m.Numbers, s.parcels[i].publication.Envelope.Number); named {
			s.parcels[i].outcome = cmp.Or(s.parcels[i].outcome, m.Outcome)
		}
	}
	for len(s.parcels) > 0 && s.parcels[0].outcome != 0 {
		first := s.parcels[0]
		s.parcels[0], s.parcels = parcel{}, s.parcels[1:]
		if s.sent > 0 {
			s.sent, s.sentBytes = s.sent-1, s.sentBytes-first.publication.size
		}
		s.retry.Restart(p.t.Now(), s.sentBytes)
		s.stalled = 0
		p.countOutcome(first)
	}
	if len(s.parcels) == 0 {
		delete(p.sending.streams, s.subscriber)
	} else if s.sent < len(s.parcels) {
		p.sending.ready = append(p.sending.ready, s)
		p.t.MarkDue()
	}
}

func (p *Post) believes(m wire.DeliveryAck) bool {
	seal := m.Seal
	m.Seal = nil
	return m.Outcome == wire.Absent || m.Firsthand || p.config.Sealer.Genuine(&m, seal) && seal.Signer() == m.Subscriber
}

func (p *Post) countOutcome(ended parcel) {
	u := ended.publication
	u.answeredAt = p.t.Now()
	if ended.outcome != wire.Delivered && u.inherited[ended.recipient.Subscriber] {
		p.audiences.release(u, ended.recipient.Subscriber)
	}
	switch ended.outcome {
	case wire.Delivered:
		u.delivered++
	case wire.Absent:
		u.absent = append(u.absent, ended.recipient)
	case wire.Unwanted:
	}
	if u.waiting--; u.waiting == 0 {
		u.phase = answered
		p.t.MarkDue()
	}
}

func (p *Post) tickSending() {
	now := p.t.Now()
	maps.DeleteFunc(p.sending.slowUntil, func(_ ring.ID, until time.Duration) bool { return now >= until })
	for _, subscriber := range sortedIDs(p.sending.streams) {
		s := p.sending.streams[subscriber]
		if first := s.parcels[0].publication; first.spreading(now) {
			s.retry.Start(now, 0)
		} else if p.ring.InRing() {
			s.stalled += turn.TickInterval
		}
		wait := patience + turn.TransferTime(s.sentBytes)
		if s.stalled > wait || len(s.parcels) >= maxOutbox/2 && now-s.parcels[0].queuedAt > wait && p.ring.InRing() {
			p.giveUpOn(s)
		} else if s.sent > 0 && s.retry.Expired(now) {
			s.sent, s.sentBytes = 0, 0
			p.sending.ready = append(p.sending.ready, s)
		}
	}
	if len(p.sending.ready) > 0 {
		p.t.MarkDue()
	}
}

// spreading reports whether a heavy document, which subscribers pass on to each other, is still reaching more of them.
func (u *publication) spreading(now time.Duration) bool {
	return len(u.Envelope.Body) > overlay.HeavyBytes && u.delivered > 0 && now-u.answeredAt < turn.TransferTime(u.size)
}

func (p *Post) giveUpOn(s *outStream) {
	for _, rest := range s.parcels {
		rest.outcome = cmp.Or(rest.outcome, wire.Absent)
		p.countOutcome(rest)
	}
	s.parcels, s.sent = nil, 0
	delete(p.sending.streams, s.subscriber)
	p.sending.slowUntil[s.subscriber] = p.t.Now() + slowTime
}
