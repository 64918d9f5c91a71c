// Package turn is the lowest layer of the core: what every other layer needs of
// the world, without touching it. It keeps the time, gives out numbers, and
// collects the writes, jobs and other outputs of one turn of the driver's loop.
package turn

import (
	"encoding/binary"
	"math/rand/v2"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// TickInterval is the grain of all timers.
const TickInterval = 500 * time.Millisecond

// DayMS is the length of a day.
const DayMS = int64(24 * time.Hour / time.Millisecond)

// doubtfulLeap is the step of a clock that may be a sleep, or may be somebody setting it.
const doubtfulLeap = time.Hour

// An Output is work for the driver, or news for the user. The driver must not
// change the slices in it.
type Output any

// A Turn is shared by the layers of one peer.
type Turn struct {
	id      ring.ID
	network [32]byte
	random  *rand.Rand

	clockMS int64 // as the driver gave it
	sure    bool
	sureMS  int64
	now     time.Duration
	memo    wire.Clock

	outputs, drained []Output
	events, messages queue
	due              bool

	judge func(e *wire.Envelope, fresh bool) bool

	journal  journal
	jobs     jobs
	reads    map[uint64]func([][]byte)
	lastRead uint64
}

// New starts from what an earlier run stored. The seed is for Random.
func New(id ring.ID, network [32]byte, seed uint64, stored Stored, now time.Time) (*Turn, error) {
	t := &Turn{
		id: id, network: network, clockMS: now.UnixMilli(),
		random:  rand.New(rand.NewPCG(seed, binary.BigEndian.Uint64(id[:]))), //nolint:gosec // replayable on purpose
		journal: journal{changes: map[string][]byte{}},
		reads:   map[uint64]func([][]byte){},
		jobs:    jobs{pending: map[uint64]*pendingJob{}},
	}
	err := stored.Each(memoKey, func(_ string, value []byte) error { return wire.Unmarshal(value, &t.memo) })
	if t.memo.LastNumber > uint64(max(t.WallMS(), 0))*1000 {
		// The clock cannot keep this run's numbers from those that the last gave out after its last write.
		t.memo.LastNumber += 1<<20 + seed%(1<<24)
	}
	return t, err
}

// ID returns the peer's place on the ring.
func (t *Turn) ID() ring.ID { return t.id }

// Network names the network in signatures.
func (t *Turn) Network() [32]byte { return t.network }

// Register takes the function behind Allows, which only reads.
func (t *Turn) Register(judge func(e *wire.Envelope, fresh bool) bool) { t.judge = judge }

// Allows reports whether the author that a document names may publish it: now if it is fresh, or else when it says that it did.
func (t *Turn) Allows(e *wire.Envelope, fresh bool) bool { return t.judge == nil || t.judge(e, fresh) }

// Random returns the peer's one source of chance.
func (t *Turn) Random() *rand.Rand { return t.random }

// Advance takes the time of day, and returns how much time has passed.
func (t *Turn) Advance(now time.Time) time.Duration {
	passed := time.Duration(now.UnixMilli()-t.clockMS) * time.Millisecond
	if passed < 0 { // the clock was set, since time does not go back
		t.memo.OffsetMS, passed = t.memo.OffsetMS-passed.Milliseconds(), 0
	}
	t.clockMS = now.UnixMilli()
	if t.sure = t.sure && passed < doubtfulLeap; t.sure {
		t.sureMS = t.WallMS()
	}
	if t.now += passed; t.journal.writing != nil {
		t.journal.stalled += min(passed, 2*TickInterval)
	}
	return passed
}

// Now returns the time since the start, which never goes back.
func (t *Turn) Now() time.Duration { return t.now }

// Synchronise takes the bounds within which the server's clock lies at this moment.
func (t *Turn) Synchronise(earliest, latest time.Time) {
	within := func(ms int64) bool { return earliest.UnixMilli() <= ms && ms <= latest.UnixMilli() }
	offsetMS := (earliest.UnixMilli()+latest.UnixMilli())/2 - t.clockMS
	if within(t.clockMS) {
		offsetMS = 0
	} else if within(t.WallMS()) {
		offsetMS = t.memo.OffsetMS
	}
	t.sure, t.sureMS = true, t.clockMS+offsetMS
	if offsetMS != t.memo.OffsetMS {
		t.memo.OffsetMS = offsetMS
		t.SaveMemo()
	}
}

// WallMS returns the network's time of day, which may jump.
func (t *Turn) WallMS() int64 { return t.clockMS + t.memo.OffsetMS }

// SureMS returns a time of day that has surely come. It is WallMS, but stands still
// from the start, and from a leap of the clock, until the server has told the time.
// Nothing may be dropped as expired by any other time.
func (t *Turn) SureMS() int64 { return t.sureMS }

// Expired reports whether a day has surely come.
func (t *Turn) Expired(day wire.Day) bool { return int64(day) <= t.sureMS/DayMS }

// Today returns the day of WallMS.
func (t *Turn) Today() wire.Day { return wire.Day(t.WallMS() / DayMS) }

// NewNumber returns a number above all that this identity has used. Starting
// from the time of day keeps that true for a store that was put back from a backup.
func (t *Turn) NewNumber() uint64 {
	t.memo.LastNumber = max(t.memo.LastNumber+1, uint64(max(t.WallMS(), 0))*1000)
	return t.memo.LastNumber
}

// Emit adds an output to this turn's.
func (t *Turn) Emit(o Output) { t.outputs = append(t.outputs, o) }

// End returns the turn's outputs, with one Write for all that was saved. The
// slice is valid until the next End.
func (t *Turn) End() []Output {
	if !t.gathering() {
		t.startWrite()
	}
	clear(t.drained)
	t.outputs, t.drained = t.drained[:0], t.outputs
	return t.drained
}
