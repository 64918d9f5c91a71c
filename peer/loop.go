package peer

import (
	"context"
	"time"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/peer/internal/core"
)

// A signal wakes one goroutine. Calls that come while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (p *Peer) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.life, p.endLife = context.WithCancel(context.Background())
	for weight := range p.runners {
		p.runners[weight] = &runner{wake: newSignal(), executor: newExecutor(weight)}
		p.tasks.Go(func() { p.runJobs(p.runners[weight]) })
	}
	p.tasks.Go(p.runWrites)
	p.tasks.Go(p.loop)
	if p.roaming.on {
		p.tasks.Go(p.roam)
	}
	p.callHub()
	p.followHost()
	p.onMembersChanged()
	p.wake.raise()
}

// input runs feed with the core to itself, and has the loop carry out what comes
// of it. Inputs thus need no queue: whoever brings one waits for a busy core.
// After the peer has left, input does nothing and returns false.
func (p *Peer) input(feed func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left {
		return false
	}
	p.advance()
	feed()
	p.wake.raise()
	return true
}

// loop drains the core after each burst of inputs, and ticks its clock.
func (p *Peer) loop() {
	ticker := time.NewTicker(core.TickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-p.life.Done():
			return
		case <-ticker.C:
			p.input(p.tick)
		case <-p.wake:
			yield() // so that inputs which are waiting share this turn's frames
			p.mu.Lock()
			if !p.left {
				p.drain()
			}
			p.mu.Unlock()
		}
	}
}

func (p *Peer) tick() {
	if len(p.publications) > 0 {
		p.news.add(OutboxChanged) // the core does not announce progress
	}
	p.writes.wake.raise() // to try again what failed
}

func (p *Peer) drain() {
	for _, output := range p.core.Drain() {
		p.carryOut(output)
	}
	p.noteStatus()
}

// carryOut must not call the core, whose outputs are being read.
func (p *Peer) carryOut(output core.Output) {
	switch o := output.(type) {
	case core.Dial:
		p.dial(o)
	case core.Accept:
		p.accept(o)
	case core.Complete:
		p.complete(o)
	case core.Send:
		if a := p.links[o.Link]; a != nil {
			a.Send(o.Frame, o.Bulk) // the core sends again what is dropped
		}
	case core.Hangup:
		if a := p.links[o.Link]; a != nil {
			delete(p.links, o.Link)
			a.Close()
		}
	case core.AskHub:
		p.hub.Send(hubwire.Ask{})
	case core.Signal:
		p.hub.Send(hubwire.Signal{Peer: o.To, Payload: o.Frame})
	case core.Write:
		p.writes.request(o.Entries)
	case core.Read:
		p.tasks.Go(func() { p.read(o) })
	case core.Run:
		p.submit(o.Job)
	case core.Confirmed:
		p.confirm(uint64(o.Subscription))
	case core.Cancelled:
		p.dropped(uint64(o.Subscription))
	case core.Accepted:
		if u := p.publications[o.Publication]; u != nil {
			u.mended = o.Mended
			u.accept()
		}
	case core.Refused:
		p.refuse(o)
	case core.Receipt:
		p.giveReceipt(o)
	case core.Surveyed:
		p.surveyed(o)
	case core.Hits:
		p.answer(o.Search, o)
	case core.Catalogued:
		p.answer(o.Search, o)
	case core.MembersChanged:
		p.onMembersChanged()
	case core.ProfileChanged:
		p.roaming.wake.raise()
	case core.Answered:
		p.onEnrolled(o)
	case core.Rung:
		p.onRung(o)
	case core.Arrived:
		p.arrive(o)
	}
}

// await waits until done, which runs under the lock whenever there is news.
func (p *Peer) await(ctx context.Context, done func() bool) error {
	for {
		p.mu.Lock()
		next := p.news.subscribe()
		finished := !p.left && done()
		p.mu.Unlock()
		if finished {
			return nil
		}
		if err := p.wait(ctx, next); err != nil {
			return err
		}
	}
}

// wait waits for a channel to be closed. That wins over the end of ctx or of the peer.
func (p *Peer) wait(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
	case <-ctx.Done():
	case <-p.life.Done():
	case <-p.removed:
	}
	switch {
	case isClosed(closed):
		return nil
	case p.life.Err() != nil:
		return errLeft
	case isClosed(p.removed):
		return groupError(core.ErrRemoved)
	default:
		return &Error{Code: CodeTimeout, Message: "gave up waiting", cause: ctx.Err()}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
