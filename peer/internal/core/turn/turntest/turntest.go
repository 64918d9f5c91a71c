// Package turntest plays the driver for the tests of a single layer.
package turntest

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
)

// A Driver has a disk that takes each write when it is told to, and keeps what a layer says.
type Driver struct {
	*turn.Turn
	tb     testing.TB
	now    time.Time
	disk   map[string][]byte
	runner *job.Runner
	said   []any
}

// New returns the driver of a peer with an empty disk.
func New(tb testing.TB, id ring.ID) *Driver {
	d := &Driver{tb: tb, now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC), disk: map[string][]byte{}, runner: job.NewRunner()}
	d.start(id)
	return d
}

func (d *Driver) start(id ring.ID) {
	var err error
	if d.Turn, err = turn.New(id, [32]byte{}, 1, d.Stored(), d.now); err != nil {
		d.tb.Fatal(err)
	}
}

// Crash loses all that is not on the disk.
func (d *Driver) Crash() {
	d.said = nil
	d.start(d.ID())
}

// Stored returns what is on the disk.
func (d *Driver) Stored() (stored turn.Stored) {
	for _, key := range slices.Sorted(maps.Keys(d.disk)) {
		stored = append(stored, turn.Entry{Key: key, Value: d.disk[key]})
	}
	return stored
}

// Pass moves the clock.
func (d *Driver) Pass(length time.Duration) {
	d.now = d.now.Add(length)
	d.Advance(d.now)
}

// Work does the writes, reads and jobs that have been asked for, and those that follow from them.
func (d *Driver) Work() {
	for more := true; more; {
		writes, jobs := Take[turn.Write](d), Take[turn.Run](d)
		for _, write := range writes {
			for _, e := range write.Entries {
				if d.disk[e.Key] = e.Value; e.Value == nil {
					delete(d.disk, e.Key)
				}
			}
			d.Written(nil)
		}
		for _, run := range jobs {
			d.Finished(d.runner.Run(run.Job))
		}
		reads := Take[turn.Read](d)
		for _, read := range reads {
			values := make([][]byte, len(read.Keys))
			for i, key := range read.Keys {
				values[i] = d.disk[key]
			}
			d.Loaded(read.ID, values)
		}
		more = len(writes)+len(jobs)+len(reads) > 0
	}
}

// Take returns the outputs and events of one type that have not been taken yet.
func Take[T any](d *Driver) []T {
	for _, output := range d.End() {
		d.said = append(d.said, output)
	}
	for e := d.Next(); e != nil; e = d.Next() {
		d.said = append(d.said, e)
	}
	return Pick[T](&d.said)
}

// Pick removes the items of one type from a list, and returns them.
func Pick[T any](items *[]any) (picked []T) {
	*items = slices.DeleteFunc(*items, func(item any) bool {
		wanted, ok := item.(T)
		if ok {
			picked = append(picked, wanted)
		}
		return ok
	})
	return picked
}

// Exactly fails the test unless there are so many items.
func Exactly[T any](tb testing.TB, count int, items []T) []T {
	tb.Helper()
	if len(items) != count {
		tb.Fatalf("got %d of %v, want %d: %+v", len(items), reflect.TypeFor[T](), count, items)
	}
	return items
}
