package sim

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"slices"
	"strconv"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
)

// A node is the part of a peer that outlives a crash: its identity, its disk
// and its place in the network.
type node struct {
	world     *world
	index     int
	name      string
	id        ring.ID
	seed      [32]byte
	keeper    bool
	traced    bool
	skew      millis // of its clock
	hubDelay  millis
	cutOff    bool   // on the far side of the partition, if there is one
	dead      bool   // for good
	passing   bool   // it has no storage, so its disk and its identity end with its process
	guest     bool   // it is only there to publish
	undone    []span // by putting its disk back from a backup
	room      int    // for history; 0 is the usual
	bandwidth int    // in bytes a second; 0 for no limit
	disk      disk

	// Only scripts make groups.
	group     *core.GroupConfig
	quota     int                       // for each member's records; 0 is the usual
	removedAt millis                    // 0 while it is a member
	distort   func(frame []byte) []byte // on the way to its core, if it ignores the rules

	// process is the latest run, which may have stopped. It is nil before the first.
	process *process
	standing
	account account
}

// addNode makes a peer that has yet to start.
func (w *world) addNode() *node {
	index := len(w.nodes)
	n := &node{
		name:      strconv.Itoa(index),
		world:     w,
		index:     index,
		keeper:    index < w.cfg.Keepers,
		traced:    w.cfg.Log != nil && slices.Contains(w.cfg.Trace, index),
		hubDelay:  w.between(minDelay, maxDelay),
		disk:      disk{values: map[string][]byte{}, quota: noQuota},
		bandwidth: w.cfg.Bandwidth,
		account:   account{byID: map[core.SubscriptionID]*subscription{}, sequences: map[*node]*sequence{}},
	}
	for i := range n.seed {
		n.seed[i] = byte(w.random.Uint32())
	}
	n.id = ring.Hash(ed25519.NewKeyFromSeed(n.seed[:])[ed25519.SeedSize:])
	place, _ := slices.BinarySearchFunc(w.clockwise, n, func(a, b *node) int { return a.id.Compare(b.id) })
	w.nodes, w.clockwise, w.byID[n.id] = append(w.nodes, n), slices.Insert(w.clockwise, place, n), n
	return n
}

func (n *node) String() string { return fmt.Sprintf("peer %s (%.6s)", n.name, n.id) }

func (n *node) clock() time.Time { return n.world.date().Add(n.skew.duration()) }

// historyRoom is a tab's, unless a script has set it.
func (n *node) historyRoom() int { return cmp.Or(n.room, 64<<20) }

func (n *node) running() bool { return n.process != nil && !n.process.stopped }

func (n *node) awake() bool { return n.running() && !n.process.frozen }

// working reports whether no fault is upon the node itself.
func (n *node) working() bool { return n.awake() && !n.disk.failing && n.removedAt == 0 }

func (n *node) saysConnected() bool {
	return n.working() && n.process.core.Status().State == core.Connected
}

// start begins a run of the peer, on what its disk holds.
func (n *node) start() {
	if n.dead || n.running() {
		return
	}
	w := n.world
	c, err := core.New(core.Config{
		Seed:        n.seed,
		LookAhead:   w.cfg.LookAhead,
		Geometry:    geometries[w.cfg.Geometry],
		Group:       n.group,
		RecordQuota: n.quota,
		Keeper:      n.keeper,
		Passing:     n.passing,
		Guest:       n.guest,
		LadenAt:     20, // so that some guests are visitors, and some are not
		DirectoryAt: w.cfg.directoryAt,
		HistoryRoom: int64(n.historyRoom()),
		Random:      w.random.Uint64(),
	}, n.disk.state(), n.clock())
	if err != nil {
		w.err = fmt.Errorf("%v cannot start: %w", n, err)
		return
	}
	w.logf("%v starts", n)
	p := &process{
		node: n, core: c, runner: job.NewRunner(), ends: map[core.LinkID]*end{}, jobs: map[uint64]bool{},
		uplink: uplink{bytesPerSecond: n.bandwidth}, started: w.now,
	}
	n.process, n.disk.failing = p, false
	w.meter.countRunning(w.now, +1)
	w.add(w.now+w.between(1, tickInterval), event{to: p})
	w.hub.connect(p)
	w.check.started(n)
}

// crash stops the peer without a word. What it had not written or delivered is lost.
func (n *node) crash() {
	if !n.running() {
		return
	}
	n.world.logf("%v crashes", n)
	n.process.crashed = true
	n.stop()
}

// leave stops the peer after its goodbyes.
func (n *node) leave() {
	if !n.awake() {
		return
	}
	n.world.logf("%v leaves", n)
	n.process.input().Leave()
	n.world.drainAll()
	n.stop()
}

func (n *node) stop() {
	w, p := n.world, n.process
	p.stopped, p.stoppedAt, p.backlog, p.runner = true, w.now, nil, nil
	n.dead = n.dead || n.passing
	for _, e := range p.sortedEnds() {
		e.hangUp()
	}
	w.hub.stopped(p)
	w.meter.countRunning(w.now, -1)
	w.meter.collect(p)
	w.check.paused(n)
}

// die ends a peer for good, with its disk.
func (n *node) die() {
	n.crash()
	n.dead = true
	n.world.logf("%v is dead for good", n)
}

// freeze suspends the peer, whose links stay open and silent.
func (n *node) freeze() {
	if !n.awake() {
		return
	}
	n.world.logf("%v freezes", n)
	n.process.frozen = true
	n.world.hub.frozen(n.process)
	n.world.check.paused(n)
}

func (n *node) thaw() {
	if !n.running() || n.awake() {
		return
	}
	n.world.logf("%v thaws", n)
	p := n.process
	backlog := p.backlog
	p.frozen, p.backlog = false, nil
	p.input()
	if n.working() {
		n.world.check.resumed(n)
	}
	for _, e := range backlog {
		p.handle(e)
	}
}

// comeBack ends an absence of any kind.
func (n *node) comeBack() {
	n.thaw()
	n.start()
}
