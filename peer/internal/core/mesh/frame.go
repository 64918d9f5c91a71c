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

// SendOn adds a message to the link's next frame. A large message gets a frame
// of its own, so that the small ones round it can overtake it.
func (m *Mesh) SendOn(l *Link, message wire.Message) {
	m.counters.MessagesSent++
	before := len(l.frame)
	if before == 0 {
		m.filling = append(m.filling, l)
	}
	if isBatch(message) {
		m.sendBatch(l, message)
		return
	}
	l.frame = wire.Append(l.frame, message)
	size := len(l.frame) - before
	if len(l.frame) > smallFrame && before > 0 {
		last := slices.Concat(l.frame[:1], l.frame[before:])
		l.frame = l.frame[:before:before]
		m.flushFrame(l)
		l.frame = last
	}
	if wire.Publishing(message) {
		l.publishBytes += size
	}
}

func (m *Mesh) flushFrame(l *Link) {
	if len(l.frame) > 0 {
		m.emit(l, Send{Frame: l.frame, Bulk: len(l.frame) > smallFrame, PublishBytes: l.publishBytes})
		l.frame, l.publishBytes = nil, 0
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
