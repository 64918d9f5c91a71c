package sim

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
)

// epoch is what a true clock shows when a run starts.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// A node is the part of a peer that outlives a crash: its identity, its disk
// and its place in the network.
type node struct {
	world    *world
	index    int
	id       ring.ID
	seed     [32]byte
	keeper   bool
	traced   bool
	skew     millis // of its clock
	hubDelay millis
	cutOff   bool // on the far side of the partition, if there is one
	dead     bool // for good
	disk     disk

	// process is the latest run, which may have stopped. It is nil before the first.
	process *process
	// absences are the periods from a fault until the peer was a member again.
	absences []span
	account  account
}

func newNode(w *world, index int) *node {
	n := &node{
		world:    w,
		index:    index,
		keeper:   index < w.cfg.Keepers,
		traced:   w.cfg.Log != nil && slices.Contains(w.cfg.Trace, index),
		hubDelay: w.between(minDelay, maxDelay),
		disk:     disk{values: map[string][]byte{}, records: map[recordName]record{}},
	}
	for i := range n.seed {
		n.seed[i] = byte(w.random.Uint32())
	}
	n.id = ring.Hash(ed25519.NewKeyFromSeed(n.seed[:])[ed25519.SeedSize:])
	return n
}

func (n *node) String() string { return fmt.Sprintf("peer %d (%.6s)", n.index, n.id) }

func (n *node) clock() time.Time { return epoch.Add((n.world.now + n.skew).duration()) }

func (n *node) running() bool { return n.process != nil && !n.process.stopped }

func (n *node) awake() bool { return n.running() && !n.process.frozen }

// working reports whether no fault is upon the node itself.
func (n *node) working() bool { return n.awake() && !n.disk.failing }

func (n *node) connected() bool {
	return n.working() && n.process.core.Status().State == core.Connected
}

// start runs the peer on what its disk holds.
func (n *node) start() {
	if n.dead || n.running() {
		return
	}
	w := n.world
	c, err := core.New(core.Config{
		Seed:      n.seed,
		LookAhead: w.cfg.LookAhead,
		Keeper:    n.keeper,
		Random:    w.random.Uint64(),
	}, n.disk.state(), n.clock())
	if err != nil {
		w.err = fmt.Errorf("%v cannot start: %w", n, err)
		return
	}
	w.logf("%v starts", n)
	p := &process{node: n, core: c, runner: job.NewRunner(), ends: map[core.LinkID]*end{}}
	n.process = p
	w.meter.countRunning(w.now, +1)
	w.add(w.now+w.between(1, tickInterval), event{to: p})
	w.hub.connect(p)
	w.check.started(n)
	w.net.review()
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
	p.stopped, p.backlog, p.runner = true, nil, nil
	for _, e := range p.sortedEnds() {
		e.hangUp()
	}
	w.hub.stopped(p)
	w.meter.countRunning(w.now, -1)
	w.meter.collect(p)
	n.goAbsent()
}

// freeze suspends the peer, whose links stay open and silent.
func (n *node) freeze() {
	if !n.awake() {
		return
	}
	n.world.logf("%v freezes", n)
	n.process.frozen = true
	n.world.hub.frozen(n.process)
	n.goAbsent()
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
	for _, e := range backlog {
		p.handle(e)
	}
	n.world.net.review()
}

func (n *node) absent() bool {
	return len(n.absences) > 0 && n.absences[len(n.absences)-1].until == never
}

func (n *node) goAbsent() {
	if !n.absent() {
		n.absences = append(n.absences, span{n.world.now, never})
	}
	n.world.net.review()
}

// noteReturn ends an absence once the peer is a member again. To be alone while
// others are present is not to be back.
func (n *node) noteReturn() {
	if !n.absent() || !n.connected() {
		return
	}
	present := func(other *node) bool { return other.working() && !other.absent() }
	if n.process.core.Status().Alone && slices.ContainsFunc(n.world.nodes, present) {
		return
	}
	n.absences[len(n.absences)-1].until = n.world.now
	n.world.logf("%v is back", n)
}

// presentThroughout reports whether no absence touches the period.
func (n *node) presentThroughout(period span) bool {
	return !slices.ContainsFunc(n.absences, period.overlaps)
}
