package core

import (
	"errors"
	"maps"
	"slices"
	"time"
)

const (
	diskRetry = time.Second
	// diskPatience is how long writes may fail before the peer steps out of the
	// ring. If it stayed, no write to its keys could be acknowledged by anyone.
	diskPatience = 3 * time.Second
)

// ErrStorage refuses new work while what is there cannot be written.
var ErrStorage = errors.New("the peer's storage cannot be written")

// diskState gathers changes into one Write at a time. State changes in memory
// at once; whatever tells others of it waits in afterWrite.
type diskState struct {
	changes map[string][]byte // a nil value deletes
	waiting []func()

	writing        []Entry
	writingWaiters []func()

	failure     error
	failedSince time.Duration
	retryAt     time.Duration
}

func (c *Core) save(key string, value []byte) { c.disk.changes[key] = value }
func (c *Core) erase(key string)              { c.disk.changes[key] = nil }

// afterWrite calls then once all changes so far are stored, which may be now.
func (c *Core) afterWrite(then func()) {
	switch d := &c.disk; {
	case len(d.changes) > 0:
		d.waiting = append(d.waiting, then)
	case d.writing != nil:
		d.writingWaiters = append(d.writingWaiters, then)
	default:
		then()
	}
}

func (c *Core) flushDisk() {
	d := &c.disk
	if len(d.changes) == 0 || d.writing != nil || c.now < d.retryAt {
		return
	}
	c.saveClock()
	for _, key := range slices.Sorted(maps.Keys(d.changes)) {
		d.writing = append(d.writing, Entry{key, d.changes[key]})
	}
	d.changes, d.waiting, d.writingWaiters = map[string][]byte{}, nil, d.waiting
	c.emit(Write{d.writing})
}

// Written takes the outcome of a Write. A failed one is repeated, with what has changed since.
func (c *Core) Written(err error) {
	d := &c.disk
	entries, waiters := d.writing, d.writingWaiters
	d.writing, d.writingWaiters = nil, nil
	if err == nil {
		d.failure = nil
		c.stepIn()
		for _, then := range waiters {
			then()
		}
		c.stir()
		return
	}
	if d.failure == nil {
		d.failedSince = c.now
	}
	d.failure, d.retryAt = err, c.now+diskRetry
	d.waiting = append(waiters, d.waiting...)
	for _, entry := range entries {
		if _, newer := d.changes[entry.Key]; !newer {
			d.changes[entry.Key] = entry.Value
		}
	}
}

func (c *Core) tickDisk() {
	if c.disk.failure != nil && c.now-c.disk.failedSince >= diskPatience {
		c.stepOut()
	}
}
