package mesh

import (
	"time"

	"example.com/pathcast/peer/internal/wire"
)

// Batches of records can fill a slow uplink for minutes, as when many join through one
// peer. So they go as bulk, behind the heartbeats. And a link that is far behind takes no
// more, since most would be repeats of what still queues on it. Their origins try again.

const (
	smallBatch = 2 << 10
	maxBehind  = DropAfter
)

// batches follows those that are on their way on one link, by the trailers that come back.
type batches struct {
	lastSent, oldest time.Duration
	waiting          bool
}

func isBatch(message wire.Message) bool { return wire.RecordBytes(message) > smallBatch }

// refuses reports whether a link is too far behind for a batch. A bare trailer goes in its place, in case the last was lost.
func (m *Mesh) refuses(l *Link, message wire.Message) bool {
	behind := l.batches.waiting && m.t.Now()-l.batches.oldest > maxBehind && isBatch(message)
	if behind {
		m.sendTrailed(l, nil)
	}
	return behind
}

func (m *Mesh) sendBatch(l *Link, message wire.Message) {
	if m.refuses(l, message) {
		return
	}
	b := &l.batches
	if b.lastSent = m.t.Now(); !b.waiting {
		b.oldest, b.waiting = b.lastSent, true
	}
	m.flushFrame(l)
	m.sendTrailed(l, wire.Append(nil, message))
}

func (m *Mesh) sendTrailed(l *Link, frame []byte) {
	m.emit(l, Send{Frame: wire.Append(frame, &wire.Trailer{SentMS: l.batches.lastSent.Milliseconds()}), Bulk: true})
}

func (m *Mesh) onTrailer(l *Link, trailer *wire.Trailer) {
	if !trailer.Back {
		m.SendOn(l, &wire.Trailer{SentMS: trailer.SentMS, Back: true})
		return
	}
	b := &l.batches
	b.oldest = max(b.oldest, time.Duration(trailer.SentMS)*time.Millisecond)
	b.waiting = b.waiting && b.oldest < b.lastSent
}
