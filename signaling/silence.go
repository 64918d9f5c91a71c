package signaling

import (
	"slices"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
)

// A member is judged by the pings that it was sent, never by those that it would
// have been sent by now. So a late Tick, or none, wrongs nobody.
const (
	// TickInterval is how often Tick is of use. A host that sleeps may leave it
	// until something else wakes it.
	TickInterval = 10 * time.Second

	helloTimeout = 10 * time.Second
	pingAfter    = 15 * time.Second

	// A member that lets a ping pass may be a frozen tab. First it is no longer
	// named to others, and then it is dropped.
	unnameAfter = 5 * time.Second
	dropAfter   = 45 * time.Second

	// longSilence is several Asks of the slowest tab. It spares a newcomer that
	// wakes the host from dialling all who have frozen while it slept.
	longSilence = 5 * time.Minute
)

// Tick pings the quiet, hangs up on those who have not answered, and renews credentials.
func (h *Hub) Tick(now time.Time) {
	for _, c := range slices.Clone(h.clients) {
		if !c.member && now.Sub(c.heard) > helloTimeout || c.owesPongFor(dropAfter, now) {
			h.refuse(c, hubwire.Silent, "no answer came in time")
			continue
		}
		if c.member && now.Sub(c.equipped) > CredentialLifetime/2 {
			h.equip(c, now)
		}
		if c.member && c.pinged.IsZero() && now.Sub(c.heard) > pingAfter {
			c.pinged = now
			c.send(hubwire.Ping{})
		}
	}
}

// Heard says when the host last answered a socket's Ask with the Roster.
func (h *Hub) Heard(socket Socket, at time.Time) {
	if c := h.bySocket[socket]; c != nil && c.member && at.After(c.heard) {
		c.hear(at)
	}
}

func (s *session) hear(at time.Time) {
	if s.heard = at; !at.Before(s.pinged) {
		s.pinged = time.Time{}
	}
}

func (s *session) owesPongFor(wait time.Duration, now time.Time) bool {
	return !s.pinged.IsZero() && now.Sub(s.pinged) > wait
}

func (s *session) responsive(now time.Time) bool {
	return !s.owesPongFor(unnameAfter, now) && now.Sub(s.heard) <= longSilence
}
