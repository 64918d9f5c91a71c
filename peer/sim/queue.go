package sim

import (
	"fmt"
	"math"
	"time"
)

// millis is a length of simulated time, or the moment that long after the start.
type millis int64

const (
	second millis = 1000
	minute        = 60 * second
	hour          = 60 * minute
	day           = 24 * hour
	never  millis = math.MaxInt64
)

func toMillis(d time.Duration) millis { return millis(d.Milliseconds()) }

func (m millis) duration() time.Duration { return time.Duration(m) * time.Millisecond }

func (m millis) String() string { return fmt.Sprintf("%.3fs", m.duration().Seconds()) }

// A span is a period of simulated time. One that goes on lasts until never.
type span struct{ from, until millis }

func (s span) String() string {
	if s.until == never {
		return fmt.Sprintf("from %v on", s.from)
	}
	return fmt.Sprintf("%v–%v", s.from, s.until)
}

func (s span) overlaps(other span) bool { return s.from <= other.until && other.from <= s.until }

// An event is something that will happen. Nearly all are frames and ticks,
// which is why those two need no closure.
type event struct {
	to     *process // nil for an act of the world itself
	action func()   // if nil, a frame arrives at end; with no end either, a tick
	end    *end
	frame  []byte
}

// A queue hands out events a millisecond at a time, in the order in which they
// were added. It is a timing wheel: adding and taking cost the same however
// many events wait.
type queue struct {
	now   millis
	wheel [1024][]event
	later map[millis][]event // beyond the wheel's reach
}

// add schedules an event for a moment that is at least the next millisecond.
func (q *queue) add(at millis, e event) {
	at = max(at, q.now+1)
	if at-q.now < millis(len(q.wheel)) {
		slot := q.slot(at)
		*slot = append(*slot, e)
		return
	}
	if q.later == nil {
		q.later = map[millis][]event{}
	}
	q.later[at] = append(q.later[at], e)
}

func (q *queue) slot(at millis) *[]event { return &q.wheel[at%millis(len(q.wheel))] }

// advance moves on by a millisecond, and handles what is due.
func (q *queue) advance(handle func(event)) {
	q.now++
	if due, ok := q.later[q.now]; ok {
		delete(q.later, q.now)
		for _, e := range due {
			handle(e)
		}
	}
	slot := q.slot(q.now)
	for _, e := range *slot {
		handle(e)
	}
	clear(*slot)
	*slot = (*slot)[:0]
}
