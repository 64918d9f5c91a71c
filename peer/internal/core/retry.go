package core

import "time"

const (
	// firstWait is how long an answer may take. It is longer than hopWait, so
	// that a hop's own retry gets its chance first.
	firstWait = 3 * time.Second
	// maxDoublings caps the back-off at 4 × firstWait.
	maxDoublings = 2
	// slowestLink, in bytes a second, is the rate below which a large message
	// is taken to be lost and not just on its way.
	slowestLink = 100_000
)

// A retry is the timer of a request that is repeated until it is answered.
type retry struct {
	at       time.Duration
	failures int
}

// start sets the timer for a request of some size.
func (r *retry) start(now time.Duration, bytes int) {
	r.at = now + firstWait<<min(r.failures, maxDoublings) + transferTime(bytes)
}

// restart is start after a sign of progress.
func (r *retry) restart(now time.Duration, bytes int) {
	r.failures = 0
	r.start(now, bytes)
}

// expired reports whether the request is late. The caller repeats it and calls start.
func (r *retry) expired(now time.Duration) bool {
	if now < r.at {
		return false
	}
	r.failures++
	return true
}

func transferTime(bytes int) time.Duration {
	return time.Duration(bytes) * time.Second / slowestLink
}
