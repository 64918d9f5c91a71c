package turn

import "time"

const (
	// FirstWait is how long an answer may take. It is longer than the wait for a
	// hop, so that the hop's own retry gets its chance first.
	FirstWait = 3 * time.Second
	// maxDoublings caps the back-off at 4 × FirstWait.
	maxDoublings = 2
	// slowestLink, in bytes a second, is the rate below which a large message
	// is taken to be lost and not just on its way.
	slowestLink = 100_000
)

// A Retry is the timer of a request that is repeated until it is answered.
type Retry struct {
	at       time.Duration
	Failures int
}

// Start sets the timer for a request of some size.
func (r *Retry) Start(now time.Duration, bytes int) {
	r.at = now + FirstWait<<min(r.Failures, maxDoublings) + TransferTime(bytes)
}

// Restart is Start after a sign of progress.
func (r *Retry) Restart(now time.Duration, bytes int) {
	r.Failures = 0
	r.Start(now, bytes)
}

// Hurry brings the timer forward, after a sign that the request is lost.
func (r *Retry) Hurry(now time.Duration, bytes int) {
	r.at = min(r.at, now+TickInterval+TransferTime(bytes))
}

// Expired reports whether the request is late. The caller repeats it and calls Start.
func (r *Retry) Expired(now time.Duration) bool {
	if now < r.at {
		return false
	}
	r.Failures++
	return true
}

// TransferTime is how much longer than a small message a large one may take.
func TransferTime(bytes int) time.Duration { return time.Duration(bytes) * time.Second / slowestLink }
