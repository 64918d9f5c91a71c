// Package core is a Pathcast peer as a deterministic state machine. Calls,
// frames, link events and the time go in; frames, storage writes, jobs and
// notifications come out. It has no goroutine, lock, clock or I/O, and never
// depends on the order of a map, so the simulator can replay any run by its seed.
//
// A driver calls Advance, then any number of inputs, then Drain, and does so at
// least every TickInterval.
//
// The files are layers, each built on those before it:
//
//   - Links, or who can be reached: contact, link, receive.
//   - Pastry, or who is in the ring and which way a key lies: join, merge,
//     leaves, announce, repair, heartbeat, table, route, hop.
//   - Records that outlive their holders: disk, stored, hold, put, replicate,
//     ship, vouch, compare, sweep, keeper.
//   - The automaton on the ring: subscribe, step, match, decide.
//   - Delivery, once and in order: publish, deliver, mail, inbox.
package core

import (
	"crypto/ed25519"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// TickInterval is the grain of all timers.
	TickInterval = 500 * time.Millisecond
	// DefaultLookAhead is a network's look-ahead unless its link says otherwise.
	DefaultLookAhead = 2
)

// Config is what a peer is, for as long as it runs.
type Config struct {
	Seed      [32]byte // of its Ed25519 key
	Network   [32]byte // names the network in signatures
	LookAhead int      // 0 to 255
	Keeper    bool     // it holds every record, not only its share
	Guest     bool     // it is only here to publish, so its presence proves nothing
	NotAlone  bool     // its publishes wait until it has met a member and has a neighbour
	Random    uint64   // seeds its random choices
}

// Core is one peer.
type Core struct {
	config    Config
	id        ring.ID
	publicKey [32]byte
	random    *rand.Rand
	outputs   []Output
	drained   []Output
	counters  Counters

	wallMS     int64         // the time of day, which may jump
	now        time.Duration // since the start; never goes back
	nextTick   time.Duration
	day        wire.Day // of the last tick
	lastNumber uint64

	jobs       map[uint64]*pendingJob
	failedJobs []*pendingJob
	host       ring.ID // a member that this peer has met; zero if there is none

	links      linkState
	joining    joinState
	merging    mergeState
	leaves     leafState
	table      tableState
	routing    routeState
	disk       diskState
	holding    holdState
	puts       putState
	copying    copyState
	vouching   vouchState
	sweeping   sweepState
	keeping    keeperState
	subscribed subscribeState
	outbox     outboxState
	delivering deliverState
	mailing    mailState
	inbox      inboxState
}

// New starts a peer from what an earlier run stored under StatePrefix, in order of key.
func New(config Config, stored []Entry, now time.Time) (*Core, error) {
	publicKey := [32]byte(ed25519.NewKeyFromSeed(config.Seed[:])[ed25519.SeedSize:])
	id := ring.Hash(publicKey[:])
	c := &Core{
		config:    config,
		id:        id,
		publicKey: publicKey,
		random:    rand.New(rand.NewPCG(config.Random, binary.BigEndian.Uint64(id[:]))), //nolint:gosec // replayable on purpose
		wallMS:    now.UnixMilli(),
		jobs:      map[uint64]*pendingJob{},

		links:      linkState{contacts: map[ring.ID]*contact{}, byID: map[LinkID]*link{}},
		leaves:     leafState{departed: map[ring.ID]departure{}},
		table:      tableState{slots: map[slot]*slotState{}},
		disk:       diskState{changes: map[string][]byte{}},
		puts:       putState{byTicket: map[uint64]*put{}, byDigest: map[uint64]*put{}},
		copying:    copyState{onAck: map[uint64]func(){}},
		subscribed: subscribeState{byID: map[SubscriptionID]*subscription{}, byQuery: map[string]*subscription{}, retired: map[SubscriptionID]*subscription{}},
		outbox:     outboxState{runs: map[uint64]*run{}},
		delivering: deliverState{lanes: map[ring.ID]*lane{}, cursors: map[ring.ID]wire.Cursor{}},
		mailing:    mailState{lastStored: map[correspondents]uint64{}},
		inbox:      inboxState{streams: map[ring.ID]*stream{}, cursors: map[ring.ID]wire.Cursor{}},
	}
	if err := c.restore(stored); err != nil {
		return nil, err
	}
	return c, nil
}

// ID returns the peer's place on the ring.
func (c *Core) ID() ring.ID { return c.id }

// Advance tells the time of day. A long step forward means that the peer stalled or slept.
func (c *Core) Advance(now time.Time) {
	passed := max(0, time.Duration(now.UnixMilli()-c.wallMS)*time.Millisecond)
	c.wallMS = now.UnixMilli()
	c.now += passed
	if passed > pause {
		c.forgivePause(passed - TickInterval)
	}
	if passed >= leaseTime {
		c.wake()
	}
}

// Drain returns what the inputs since the last Drain led to. The slice is valid
// until the next.
//
// Timers run here, after the inputs, so that a peer that was slow reads what
// is waiting before it blames anyone for silence. Any input thus drives them,
// which matters in a hidden tab, whose own timers are throttled.
func (c *Core) Drain() []Output {
	if c.now >= c.nextTick {
		c.nextTick = c.now + TickInterval*4/5 // a driver's tick may come a little early
		c.tick()
	}
	c.settle()
	c.flushFrames()
	c.flushDisk()
	clear(c.drained)
	c.outputs, c.drained = c.drained[:0], c.outputs
	return c.drained
}

func (c *Core) tick() {
	c.tickDisk()
	c.tickJobs()
	c.tickLinks()
	if c.joining.out {
		return
	}
	if c.day != c.today() {
		c.day = c.today()
		c.discardExpired()
		c.forgetIdleCursors()
		c.forgetOldRetired()
		c.renewSoon()
	}
	c.tickHeartbeats()
	c.tickLeaves()
	c.tickJoin()
	c.tickTable()
	c.tickRouting()
	c.tickVouching()
	c.tickSweeps()
	c.tickKeepers()
	c.tickHolding()
	c.tickReplication()
	c.tickShipments()
	c.tickPuts()
	c.tickSubscriptions()
	c.tickRuns()
	c.tickLanes()
	c.tickInbox()
}

// settle does the work that inputs have only marked as due, once for them all.
// A peer sends to itself by a plain call, so one piece may make another due.
func (c *Core) settle() {
	for !c.joining.out && c.routing.stirred {
		c.routing.stirred = false
		c.advanceVouching()
		c.advanceReplication()
		c.retryParked()
		c.sendPuts()
		c.advanceOutbox()
		c.sendParcels()
		c.feedKeepers()
	}
	c.sendAnnouncements()
}

// stir makes settle run.
func (c *Core) stir() { c.routing.stirred = true }

func (c *Core) emit(o Output) { c.outputs = append(c.outputs, o) }

// newNumber returns a number above all that this identity has used. Starting
// from the time of day keeps that true for a store that was put back from a backup.
func (c *Core) newNumber() uint64 {
	c.lastNumber = max(c.lastNumber+1, uint64(max(c.wallMS, 0))*1000)
	return c.lastNumber
}

const dayMS = int64(24 * time.Hour / time.Millisecond)

func (c *Core) today() wire.Day { return wire.Day(c.wallMS / dayMS) }

// sortedIDs is how a map by peer is walked.
func sortedIDs[V any](m map[ring.ID]V) []ring.ID {
	if len(m) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(m), ring.ID.Compare)
}

func remove[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
