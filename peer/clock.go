package peer

import (
	"time"

	"example.com/pathcast/peer/internal/hubclient"
)

const (
	// longestStep is above the minute between two timers of a hidden tab.
	longestStep = 90 * time.Second
	// longestSlip is how far the time of day may part from the time that has passed, in one step.
	longestSlip = 2 * time.Second
)

// A clock is the machine's. It may be wrong, and may be set at any moment, so the
// network's time of day is the server's.
type clock struct {
	read func() time.Time
	last time.Time
}

// step reads the clock, and reports whether it was set, or the peer slept, since the last step.
func (c *clock) step() (now time.Time, leapt bool) {
	now = c.read()
	passed := now.Round(0).Sub(c.last) // Round leaves out the monotonic reading
	leapt = !c.last.IsZero() && (passed.Abs() > longestStep || (passed-now.Sub(c.last)).Abs() > longestSlip)
	c.last = now
	return now, leapt
}

// advance tells the core what the clock shows. Only the server can tell a sleep from a wrong clock.
func (p *Peer) advance() {
	now, leapt := p.clock.step()
	if p.core.Advance(now); leapt {
		p.hub.GreetAgain()
	}
}

// synchronise follows advance. The server read its clock at some moment of the greeting.
func (p *Peer) synchronise(g hubclient.Greeting) {
	took := time.Now().Round(0).Sub(g.Dialled)
	if took < 0 || took > longestStep {
		p.hub.GreetAgain()
		return
	}
	p.core.Synchronise(g.ServerTime, g.ServerTime.Add(took+time.Millisecond))
}
