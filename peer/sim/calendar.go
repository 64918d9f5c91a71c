package sim

import (
	"time"

	"example.com/pathcast/peer/internal/wire"
)

// epoch is what a true clock shows when a run starts.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A calendar lets days pass at no cost: all clocks leap at once, as if every
// peer that is present had slept, and frames and timeouts go on where they were.
type calendar struct {
	leaps []leap
	leapt millis // in all
}

type leap struct{ at, length millis }

func (w *world) leap(length millis) {
	w.logf("%v pass", length.duration())
	w.leaps, w.leapt = append(w.leaps, leap{w.now, length}), w.leapt+length
}

// waking reports whether the peers may still be rejoining after a leap.
func (w *world) waking() bool {
	const wakingTime = 5 * second
	return len(w.leaps) > 0 && w.now < w.leaps[len(w.leaps)-1].at+wakingTime
}

// date is what a true clock shows.
func (w *world) date() time.Time { return epoch.Add((w.now + w.leapt).duration()) }

func (w *world) dateAt(at millis) time.Time {
	date := epoch.Add(at.duration())
	for _, l := range w.leaps {
		if l.at <= at {
			date = date.Add(l.length.duration())
		}
	}
	return date
}

func dayOf(date time.Time) wire.Day { return wire.Day(date.UnixMilli() / int64(day)) }

func (w *world) today() wire.Day { return dayOf(w.date()) }

// A moment is a time of the run, with its date.
type moment struct {
	at   millis
	date time.Time
}

func (w *world) moment() moment { return moment{w.now, w.date()} }

// lasting returns the least version of a record that outlives some whole days from this moment.
func (m moment) lasting(days wire.Day) version { return version{expires: dayOf(m.date) + days + 1} }
