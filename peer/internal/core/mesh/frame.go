package mesh

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// smallFrame is the size above which any frame is bulk.
	smallFrame = 16 << 10
	// banTime is how long a peer that sent a malformed frame is left alone.
	banTime = 10 * time.Minute
)

// A draft is a frame that the turn is filling.
type draft struct {
	frame        []byte
	publishBytes int
}

// SendOn adds a message to one of the link's next frames. Documents go as bulk,
// so that heartbeats and acknowledgements do not queue behind a burst of them.
func (m *Mesh) SendOn(l *Link, message wire.Message) {
	m.counters.MessagesSent++
	if len(l.small.frame)+len(l.bulk.frame) == 0 {
		m.filling = append(m.filling, l)
	}
	switch {
	case isBatch(message):
		m.sendBatch(l, message)
	case wire.CarriesDocuments(message):
		m.add(l, &l.bulk, message)
	default:
		m.add(l, &l.small, message)
	}
}

// add gives a large message a frame of its own, so that the small ones round it can overtake it.
func (m *Mesh) add(l *Link, d *draft, message wire.Message) {
	before := len(d.frame)
	d.frame = wire.Append(d.frame, message)
	size := len(d.frame) - before
	if len(d.frame) > smallFrame && before > 0 {
		last := slices.Concat(d.frame[:1], d.frame[before:])
		d.frame = d.frame[:before:before]
		m.flushDraft(l, d)
		d.frame = last
	}
	if wire.Publishing(message) {
		d.publishBytes += size
	}
}

func (m *Mesh) flushFrame(l *Link) {
	m.flushDraft(l, &l.small)
	m.flushDraft(l, &l.bulk)
}

func (m *Mesh) flushDraft(l *Link, d *draft) {
	if len(d.frame) > 0 {
		m.emit(l, Send{Frame: d.frame, Bulk: d == &l.bulk || len(d.frame) > smallFrame, PublishBytes: d.publishBytes})
		*d = draft{}
	}
}

func (m *Mesh) emit(l *Link, s Send) {
	m.counters.BytesSent += uint64(len(s.Frame))
	s.Link = l.id
	m.t.Emit(s)
}

// Flush emits the frames that the turn has filled.
func (m *Mesh) Flush() {
	for _, l := range m.filling {
		if l.Peer.Link == l && l.Peer.Direct() {
			m.sendHopAcks(l.Peer) // they ride along for free
		}
		m.flushFrame(l)
	}
	m.filling = m.filling[:0]
}

// Received takes a frame from an open link.
func (m *Mesh) Received(id LinkID, frame []byte) {
	l := m.Open(id)
	if l == nil {
		return
	}
	p, now := l.Peer, m.t.Now()
	m.counters.BytesReceived += uint64(len(frame))
	messages, err := wire.Decode(frame)
	if err != nil {
		m.t.Raise(Banned{p})
		m.HangUp(l)
		p.BannedUntil, p.DialAfter = now+banTime, now+banTime
		return
	}
	l.HeardAt, p.HeardAt = now, now
	for _, message := range messages {
		m.counters.MessagesReceived++
		switch message := message.(type) {
		case *wire.Ping:
			m.onPing(l, message)
		case *wire.Trailer:
			m.onTrailer(l, message)
		case *wire.Relay:
			m.onRelay(message)
		case *wire.Release:
			m.t.Enqueue(Received{p, message})
		case *wire.Routed:
			// What a peer only passes on is not its word, even if it is in its name.
			if body, ok := message.Body.(interface{ Heard(from ring.ID) }); ok && message.Hops == 1 {
				body.Heard(p.ID)
			}
			m.receive(p, message)
		default:
			m.receive(p, message)
		}
	}
}

// receive takes a message from a contact, however it came.
func (m *Mesh) receive(p *Contact, message wire.Message) {
	if m.onSignal(p, message, false) || m.presence == Out {
		return
	}
	switch message := message.(type) {
	case *wire.Ping, *wire.Trailer, *wire.Relay, *wire.Release: // these mean something only on a link
	case *wire.HopAck:
		if p.hops.unackedBytes > smallFrame {
			m.t.MarkDue() // documents may be waiting for room
		}
		p.hops.acknowledge(message.Serials)
	case *wire.Routed:
		m.onHop(p, message)
	default:
		m.t.Enqueue(Received{p, message})
	}
}
