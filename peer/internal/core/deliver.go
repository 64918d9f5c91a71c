package core

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// How much may be on its way to one subscriber. A slow one falls behind alone.
const (
	laneWindow      = 32
	laneWindowBytes = 8 << 20
)

// A lane is what this publisher owes one subscriber, in order.
type lane struct {
	subscriber ring.ID
	parcels    []parcel
	sent       int // how many of the first are under way
	sentBytes  int
	retry      retry
}

type parcel struct {
	publication *publication
	sequence    uint64
	outcome     wire.Outcome // 0 until it is acknowledged
}

type deliverState struct {
	lanes   map[ring.ID]*lane
	ready   []*lane                 // those that may have something to send
	cursors map[ring.ID]wire.Cursor // the last number given to each subscriber
}

func (c *Core) startDelivery(p *publication) {
	if len(p.Recipients) == 0 {
		c.finishPublication(p)
	}
	d := &c.delivering
	for _, recipient := range p.Recipients {
		l := d.lanes[recipient.Subscriber]
		if l == nil {
			l = &lane{subscriber: recipient.Subscriber}
			d.lanes[l.subscriber] = l
		}
		l.parcels = append(l.parcels, parcel{publication: p, sequence: recipient.Sequence})
		d.ready = append(d.ready, l)
	}
	c.stir()
}

// sendParcels sends each document once, for all the lanes that have room for it.
func (c *Core) sendParcels() {
	if len(c.delivering.ready) == 0 || !c.inRing() {
		return
	}
	var deliveries []*wire.Delivery
	byPublication := map[*publication]*wire.Delivery{}
	for _, l := range c.delivering.ready {
		for ; l.sent < min(len(l.parcels), laneWindow) && l.sentBytes < laneWindowBytes; l.sent++ {
			next := l.parcels[l.sent]
			l.sentBytes += next.publication.size
			if l.sent == 0 {
				l.retry.start(c.now, l.sentBytes)
			}
			if next.outcome != 0 {
				continue
			}
			m := byPublication[next.publication]
			if m == nil {
				m = &wire.Delivery{Envelope: next.publication.Envelope}
				byPublication[next.publication], deliveries = m, append(deliveries, m)
			}
			m.Recipients = append(m.Recipients, wire.Recipient{Subscriber: l.subscriber, Sequence: next.sequence, Settled: l.sent == 0})
		}
	}
	c.delivering.ready = nil
	slices.SortFunc(deliveries, func(a, b *wire.Delivery) int { return cmp.Compare(a.Envelope.Number, b.Envelope.Number) })
	for _, m := range deliveries {
		c.route(m)
	}
}

// onDeliveryAck counts a document as done for a subscriber only when all before
// it are. A receipt thus means that nothing can hold the document back.
func (c *Core) onDeliveryAck(m *wire.DeliveryAck) {
	d := &c.delivering
	l := d.lanes[m.Subscriber]
	if l == nil {
		return
	}
	for i := range l.parcels[:min(len(l.parcels), laneWindow)] {
		if p := &l.parcels[i]; p.publication.Envelope.Number == m.Publication.Number && p.outcome == 0 {
			p.outcome = m.Outcome
		}
	}
	for len(l.parcels) > 0 && l.parcels[0].outcome != 0 {
		done := l.parcels[0]
		l.parcels[0], l.parcels = parcel{}, l.parcels[1:]
		if l.sent > 0 {
			l.sent, l.sentBytes = l.sent-1, l.sentBytes-done.publication.size
		}
		l.retry.restart(c.now, l.sentBytes)
		c.countOutcome(done.publication, done.outcome)
	}
	if len(l.parcels) == 0 {
		delete(d.lanes, l.subscriber)
	} else if l.sent < len(l.parcels) {
		d.ready = append(d.ready, l)
		c.stir()
	}
}

func (c *Core) countOutcome(p *publication, outcome wire.Outcome) {
	switch outcome {
	case wire.Delivered:
		p.delivered++
	case wire.Stored:
		p.stored++
	case wire.Unwanted:
	}
	if p.waiting--; p.waiting == 0 {
		c.finishPublication(p)
	}
}

func (c *Core) tickLanes() {
	d := &c.delivering
	for _, subscriber := range sortedIDs(d.lanes) {
		if l := d.lanes[subscriber]; l.sent > 0 && l.retry.expired(c.now) {
			l.sent, l.sentBytes = 0, 0
			d.ready = append(d.ready, l)
		}
	}
	if len(d.ready) > 0 {
		c.stir()
	}
}

// onDelivery takes the recipients to whom no other peer is nearer. Any but
// this peer itself is absent.
func (c *Core) onDelivery(m *wire.Delivery) (unserved wire.Routable) {
	var later []int
	for i, recipient := range m.Recipients {
		if recipient.Subscriber == c.id {
			c.receive(arrival{envelope: m.Envelope, sequence: recipient.Sequence, settled: recipient.Settled, toAck: true})
		} else if !c.storeMail(m.Envelope, recipient) {
			later = append(later, i)
		}
	}
	if len(later) == 0 {
		return nil
	}
	return m.Part(later)
}
