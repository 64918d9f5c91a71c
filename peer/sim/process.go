package sim

import (
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/job"
)

const tickInterval = millis(core.TickInterval / time.Millisecond)

// A process is one run of a peer. It drives a core as the real event loop does.
type process struct {
	*node
	core     *core.Core
	runner   *job.Runner
	ends     map[core.LinkID]*end
	links    int // ends that are open
	seat     *seat
	unseated millis // when it last lost its seat

	uplink uplink

	undrained         bool
	writing           bool
	writes            int // that have succeeded
	diskGate, jobGate gate
	failingJobs       bool
	jobs              map[uint64]bool // that have no result yet

	frozen             bool
	backlog            []event // what came while it was frozen
	stopped            bool
	crashed            bool
	heardOut           bool // the frames that it sent before it crashed still arrive
	started, stoppedAt millis

	onReceipt func()
	onHits    func(core.Hits)
	audit     audit
	counted   core.Counters // as the meter last saw them
	logged    core.Status
}

// after schedules an input, which waits out a freeze and is lost in a crash.
func (p *process) after(delay millis, action func()) {
	p.world.add(p.world.now+delay, event{to: p, action: action})
}

func (p *process) handle(e event) {
	switch {
	case p.stopped:
	case p.frozen:
		p.backlog = append(p.backlog, e)
	case e.action != nil:
		e.action()
	case e.end != nil:
		e.end.receive(e.frame)
	default:
		p.input()
		p.world.add(p.world.now+tickInterval, e)
	}
}

// input returns the core, ready for an input. All the inputs of one millisecond
// share a drain.
func (p *process) input() *core.Core {
	if !p.undrained {
		p.undrained = true
		p.world.undrained = append(p.world.undrained, p)
		p.core.Advance(p.clock())
	}
	return p.core
}

func (p *process) drain() {
	p.undrained = false
	for _, output := range p.core.Drain() {
		if p.traced {
			p.traceOutput(output)
		}
		p.perform(output)
	}
	p.world.check.checkVouching(p)
	if p.world.cfg.Log != nil {
		p.logStatus()
	}
}

func (p *process) perform(output core.Output) {
	w := p.world
	switch o := output.(type) {
	case core.Send:
		if e := p.ends[o.Link]; e != nil && e.open {
			w.meter.sent(p.node, len(o.Frame), o.PublishBytes)
			e.send(o.Frame, o.Bulk)
			if w.check.sent(p.node, o.Frame) {
				p.acknowledged()
			}
		}
	case core.Dial:
		w.net.dial(p, o)
	case core.Accept:
		w.net.accept(p, o)
	case core.Complete:
		w.net.complete(p, o)
	case core.Hangup:
		if e := p.ends[o.Link]; e != nil {
			e.hangUp()
		}
	case core.AskHub:
		w.hub.ask(p)
	case core.Signal:
		w.meter.sent(p.node, len(o.Frame), 0)
		w.hub.signal(p, o)
	case core.Write:
		p.write(o.Entries)
	case core.Read:
		p.read(o)
	case core.Run:
		p.work(o.Job)
	case core.Confirmed:
		w.check.confirmed(p.node, o.Subscription)
		p.acknowledged()
	case core.Cancelled:
		w.check.cancelled(p.node, o.Subscription)
	case core.Accepted:
		w.check.accepted(p.node, o.Publication)
		p.acknowledged()
	case core.Hits:
		p.onHits(o)
	case core.Refused:
		w.check.violate("%v refused a well-formed document: %s", p, o.Problem.Cause)
	case core.Receipt:
		w.check.receipt(p.node, o)
		p.acknowledged()
		if p.onReceipt != nil {
			w.after(0, p.onReceipt)
		}
	}
}

// work finishes a job after a while, so jobs overtake each other.
func (p *process) work(j job.Job) {
	p.jobs[j.ID] = true
	delay := p.world.between(1, 4)
	if j.Large() {
		delay = p.world.between(50, 500)
	}
	p.after(delay, func() { p.jobGate.pass(func() { p.finishJob(j) }) })
}

func (p *process) finishJob(j job.Job) {
	result := job.Result{ID: j.ID, Failed: true}
	if !p.failingJobs {
		result = p.runner.Run(j)
		delete(p.jobs, j.ID)
	}
	p.input().Finished(result)
}

// hindered reports whether its writes or jobs are held up.
func (p *process) hindered() bool { return p.failingJobs || p.diskGate.shut || p.jobGate.shut }

// A gate holds back the ends of writes or jobs while it is shut.
type gate struct {
	shut    bool
	waiting []func()
}

func (g *gate) pass(finish func()) {
	if g.shut {
		g.waiting = append(g.waiting, finish)
	} else {
		finish()
	}
}

func (p *process) open(g *gate) {
	for _, finish := range g.waiting {
		p.after(0, finish)
	}
	*g = gate{}
}

func (p *process) sortedEnds() []*end {
	ends := make([]*end, 0, len(p.ends))
	for _, id := range slices.Sorted(maps.Keys(p.ends)) {
		ends = append(ends, p.ends[id])
	}
	return ends
}
