package signaling

import (
	"maps"
	"slices"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

const (
	maxUnsure = 4
	// unsureFor is less than a peer waits for the answer to an offer, and less
	// than a host stays awake, so no snapshot needs to hold these signals.
	unsureFor = 8 * time.Second
)

// unsure holds the last signals that each member was sent since it last spoke.
//
// When a member's address changes, the others miss it and send offers into its
// dead connection just before it makes a new one. They would wait for those to
// be answered, so the new connection gets them again.
type unsure map[hubwire.ID][]sentSignal

type sentSignal struct {
	frame []byte
	at    time.Time
}

func (s sentSignal) stale(now time.Time) bool { return now.Sub(s.at) > unsureFor }

func (u unsure) add(to hubwire.ID, frame []byte, now time.Time) {
	if len(u[to]) == maxUnsure {
		u[to] = slices.Delete(u[to], 0, 1)
	}
	u[to] = append(u[to], sentSignal{frame, now})
}

func (u unsure) resend(to *client, now time.Time) {
	for _, s := range u[to.id] {
		if !s.stale(now) {
			to.socket.Send(s.frame)
		}
	}
}

func (u unsure) expire(now time.Time) {
	maps.DeleteFunc(u, func(_ hubwire.ID, sent []sentSignal) bool { return sent[len(sent)-1].stale(now) })
}
