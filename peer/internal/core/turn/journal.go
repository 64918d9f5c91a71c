package turn

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/wire"
)

const (
	writeRetry = time.Second
	gatherTime = 100 * time.Millisecond
)

// ErrStorage refuses new work while what is there cannot be written.
var ErrStorage = errors.New("the peer's storage cannot be written")

// Write asks to store Entries, all or none. The driver answers with Written.
// Only one Write is outstanding at a time.
type Write struct{ Entries []Entry }

// The journal gathers changes into one Write at a time. State changes in memory
// at once; whatever tells others of it waits in AfterWrite.
type journal struct {
	changes map[string][]byte // a nil value deletes
	waiting []func()

	writing        []Entry
	writingWaiters []func()

	gatherUntil time.Duration // 0 unless the changes wait for more
	closed      bool

	stalled     time.Duration // for how long the Write has been out while this peer ran
	failure     error
	failedSince time.Duration
	retryAt     time.Duration
}

// Save stores a value with the next Write.
func (t *Turn) Save(key string, value []byte) { t.journal.changes[key] = value }

// Erase deletes a key with the next Write.
func (t *Turn) Erase(key string) { t.journal.changes[key] = nil }

// Memo returns the few facts that go with every Write.
func (t *Turn) Memo() *wire.Clock { return &t.memo }

// SaveMemo stores a change of the Memo even if nothing else has changed.
func (t *Turn) SaveMemo() { t.Save(memoKey, wire.Marshal(&t.memo)) }

// AfterWrite calls then once all changes so far are stored, which may be now.
func (t *Turn) AfterWrite(then func()) {
	switch j := &t.journal; {
	case len(j.changes) > 0:
		j.waiting = append(j.waiting, then)
	case j.writing != nil:
		j.writingWaiters = append(j.writingWaiters, then)
	default:
		then()
	}
}

// gathering holds a Write back while documents are about to add to it. A lone one never waits.
func (t *Turn) gathering() bool {
	j := &t.journal
	if len(j.changes) == 0 {
		return false
	}
	j.gatherUntil = cmp.Or(j.gatherUntil, t.now+gatherTime)
	return t.jobs.imminent > 0 && t.now < j.gatherUntil && !j.closed
}

// Close says that no more results will come, so no Write must wait for one.
func (t *Turn) Close() { t.journal.closed = true }

func (t *Turn) startWrite() {
	j := &t.journal
	if len(j.changes) == 0 || j.writing != nil || t.now < j.retryAt {
		return
	}
	t.SaveMemo()
	j.gatherUntil = 0
	for _, key := range slices.Sorted(maps.Keys(j.changes)) {
		j.writing = append(j.writing, Entry{key, j.changes[key]})
	}
	j.changes, j.waiting, j.writingWaiters = map[string][]byte{}, nil, j.waiting
	t.Emit(Write{j.writing})
}

// Written takes the outcome of a Write. A failed one is repeated, with what has changed since.
func (t *Turn) Written(err error) {
	j := &t.journal
	entries, waiters := j.writing, j.writingWaiters
	j.writing, j.writingWaiters, j.stalled = nil, nil, 0
	if err == nil {
		j.failure = nil
		for _, then := range waiters {
			then()
		}
		t.MarkDue()
		return
	}
	if j.failure == nil {
		j.failedSince = t.now
	}
	j.failure, j.retryAt = err, t.now+writeRetry
	j.waiting = append(waiters, j.waiting...)
	for _, entry := range entries {
		if _, newer := j.changes[entry.Key]; !newer {
			j.changes[entry.Key] = entry.Value
		}
	}
}

// WriteFailure returns why writes fail, and for how long they have. It is nil if they work.
func (t *Turn) WriteFailure() (lasted time.Duration, cause error) {
	return t.now - t.journal.failedSince, t.journal.failure
}

// WriteStalled returns for how long a Write has had no answer, not counting sleep.
func (t *Turn) WriteStalled() time.Duration { return t.journal.stalled }

// Writable returns an ErrStorage while writes fail.
func (t *Turn) Writable() error {
	if t.journal.failure != nil {
		return errors.Join(ErrStorage, t.journal.failure)
	}
	return nil
}
