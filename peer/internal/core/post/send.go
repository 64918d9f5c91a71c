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
	// A burst must not fill the uplink for so long that heartbeats are late.
	leastPace = 8 << 10
	queueTime = time.Second
	briskTime = queueTime / 4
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
	pace       int // the bytes above leastPace that it has shown itself to take within queueTime
	ready      bool
	retry      turn.Retry
	stalled    time.Duration // in a ring, since the last sign of progress
}

type parcel struct {
	publication *publication
	recipient   wire.Recipient
	queuedAt    time.Duration
	sentAt      time.Duration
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
		p.sending.markReady(s)
	}
	p.t.MarkDue()
}

// sendParcels sends each document once, for all the streams that have room for it.
// The quickest stream sets the pace, and the others ride along as far as their windows let them.
func (p *Post) sendParcels() {
	if len(p.sending.ready) == 0 || !p.ring.InRing() {
		return
	}
	var deliveries []*wire.Delivery
	byPublication, leaving := map[*publication]*wire.Delivery{}, map[*publication]bool{}
	for len(p.sending.ready) > 0 {
		s := p.sending.ready[0]
		p.sending.ready = p.sending.ready[1:]
		for ; s.sent < min(len(s.parcels), window) && s.sentBytes < windowBytes; s.sent++ {
			next := &s.parcels[s.sent]
			u := next.publication
			if s.subscriber != p.t.ID() && !leaving[u] && next.outcome == 0 {
				if s.sentBytes >= leastPace+s.pace {
					break
				}
				leaving[u] = true
				p.sending.wake(u.Addressed)
			}
			if s.sentBytes += u.size; s.sent == 0 {
				s.retry.Start(p.t.Now(), s.sentBytes)
			}
			if next.outcome != 0 {
				continue
			}
			if byPublication[u] == nil {
				byPublication[u] = &wire.Delivery{Envelope: u.Envelope, Firsthand: true}
				deliveries = append(deliveries, byPublication[u])
			}
			next.sentAt, next.recipient.Settled = p.t.Now(), s.sent == 0 && next.recipient.After < p.outbox.queue[0].Envelope.Number
			byPublication[u].Recipients = append(byPublication[u].Recipients, next.recipient)
		}
		s.ready = false
	}
	p.sending.ready = nil
	slices.SortFunc(deliveries, func(a, b *wire.Delivery) int { return cmp.Compare(a.Envelope.Number, b.Envelope.Number) })
	for _, m := range deliveries {
		p.ring.Route(m)
	}
}

func (out *sending) markReady(s *outStream) {
	if s != nil && !s.ready {
		s.ready, out.ready = true, append(out.ready, s)
	}
}

func (out *sending) wake(recipients []wire.Recipient) {
	for _, recipient := range recipients {
		out.markReady(out.streams[recipient.Subscriber])
	}
}

// adjustPace doubles the pace with each round trip until documents queue on their way.
func (s *outStream) adjustPace(size int, took time.Duration) {
	switch {
	case took > queueTime:
		s.pace = max(s.pace-size, 0)
	case s.sent == len(s.parcels): // a pace that held nothing back has not been tried
	case took < briskTime:
		s.pace = min(s.pace+size, windowBytes)
	default:
		s.pace = min(s.pace+size, 2*s.sentBytes+2*size, windowBytes)
	}
}

// OnDeliveryAck counts a document as done for a subscriber only when all before it are.
func (p *Post) OnDeliveryAck(m *wire.DeliveryAck) {
	s := p.sending.streams[m.Subscriber()]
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
			s.adjustPace(first.publication.size, p.t.Now()-first.sentAt)
		}
		s.retry.Restart(p.t.Now(), s.sentBytes)
		s.stalled = 0
		p.countOutcome(first)
	}
	if len(s.parcels) == 0 {
		delete(p.sending.streams, s.subscriber)
	} else if s.sent < len(s.parcels) {
		p.sending.markReady(s)
		p.t.MarkDue()
	}
}

func (p *Post) believes(m wire.DeliveryAck) bool {
	seal := m.Seal
	m.Seal = nil
	return m.Outcome == wire.Absent || m.Firsthand || p.config.Sealer.Genuine(&m, seal)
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
			p.repeat(s)
		}
	}
	if len(p.sending.ready) > 0 {
		p.t.MarkDue()
	}
}

// repeat starts a stream anew, unless its first document still queues on this peer's uplink, which is not the subscriber's fault.
func (p *Post) repeat(s *outStream) {
	first := s.parcels[0]
	queued := p.ring.Passing(func(m wire.Routable) bool {
		sent, ok := m.(*wire.Delivery)
		return ok && sent.Envelope.Number == first.publication.Envelope.Number && slices.Contains(sent.Recipients, first.recipient)
	})
	if s.pace = 0; queued {
		s.stalled = max(s.stalled-turn.FirstWait, 0)
		s.retry.Restart(p.t.Now(), 0)
		return
	}
	s.sent, s.sentBytes = 0, 0
	p.sending.markReady(s)
}

// spreading reports whether a heavy document, which subscribers pass on to each other, is still reaching more of them.
func (u *publication) spreading(now time.Duration) bool {
	return u.size*len(u.Addressed) > overlay.HeavyBytes && u.delivered > 0 && now-u.answeredAt < turn.FirstWait+turn.TransferTime(u.size)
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
