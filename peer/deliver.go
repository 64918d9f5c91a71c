package peer

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/inbox"
)

// The pauses before a notification is offered again.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// Receive hands h each unhandled entry of the inbox, in order: a notification
// once, with all the queries that it matched, and gaps too. It suits programs
// that subscribe with nil handlers. Only one Receive may run at a time.
//
// That h has handled an entry is stored before the next is offered, so a crash
// repeats at most one. Receive returns nil when ctx ends. If h fails, it returns
// that error, and the entry stays unhandled.
func (p *Peer) Receive(ctx context.Context, h Handler) error {
	var busy bool
	if !p.input(func() { busy, p.receiving = p.receiving, true }) {
		return errLeft
	}
	if busy {
		return &Error{Code: CodeInUse, Message: "another call of Receive is running"}
	}
	defer p.input(func() { p.receiving = false })

	for after := uint64(0); ctx.Err() == nil; {
		var item *inbox.Item
		err := p.await(ctx, func() bool {
			if item = p.inbox.Unhandled(after); item == nil || p.leaving {
				return false
			}
			p.handling++
			return true
		})
		if err != nil && ctx.Err() == nil || errors.Is(err, errLeft) {
			return err
		} else if err == nil {
			after = item.Index - 1 // a gap may take its place meanwhile
			if err := p.receiveOne(item, h); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Peer) receiveOne(item *inbox.Item, h Handler) error {
	defer p.input(p.stopHandling)
	n, err := p.loadToOffer(item)
	if err != nil || n == nil {
		return err
	}
	if err := h(*n); err != nil {
		return err
	}
	p.input(func() { p.inbox.Settle(item) })
	return p.flush()
}

// loadToOffer leaves out the queries that have been cancelled. It returns nil
// for an item that has gone meanwhile.
func (p *Peer) loadToOffer(item *inbox.Item) (*Notification, error) {
	n, err := p.Load(item.Index)
	p.mu.Lock()
	defer p.mu.Unlock()
	if item.Handled() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	ended := func(id uint64) bool { return p.subscriptions[id] == nil && !item.WaitsFor(id) }
	if texts, ids := n.Matched, n.Subscriptions; slices.ContainsFunc(ids, ended) {
		n.Matched, n.Subscriptions = nil, nil
		for i, id := range ids {
			if !ended(id) {
				n.Matched, n.Subscriptions = append(n.Matched, texts[i]), append(n.Subscriptions, id)
			}
		}
	}
	return &n, nil
}

func (p *Peer) stopHandling() {
	p.handling--
	p.news.add(0)
}

// offer sees to it that a subscription's handlers get what waits for them.
func (p *Peer) offer(s *subscription) {
	if !s.delivering && len(s.attached) > 0 && p.inbox.Next(s.id) != nil {
		s.delivering = true
		go p.deliver(s)
	}
}

// A delivery is one notification on its way to one subscription's handlers.
type delivery struct {
	item   *inbox.Item
	served []*Subscription // the handles whose handlers have taken it
	pause  time.Duration
}

func (d *delivery) unserved(s *subscription) *Subscription {
	for _, handle := range s.attached {
		if !slices.Contains(d.served, handle) {
			return handle
		}
	}
	return nil
}

// deliver calls a subscription's handlers until nothing waits for them.
func (p *Peer) deliver(s *subscription) {
	var d delivery
	for {
		var handle *Subscription
		if p.input(func() { handle = p.nextHandle(s, &d) }); handle == nil {
			return
		}
		n, err := p.loadToOffer(d.item)
		if n != nil {
			err = handle.handler(*n)
		}
		p.input(func() {
			if err == nil {
				d.served = append(d.served, handle)
			}
			p.settleIfServed(s, &d)
			p.stopHandling()
		})
		if err != nil {
			select {
			case <-p.life.Done():
			case <-time.After(d.pause):
			}
			d.pause = min(2*d.pause, lastRetry)
		}
	}
}

// nextHandle moves d on as far as it can, and returns whose handler to call.
func (p *Peer) nextHandle(s *subscription, d *delivery) (handle *Subscription) {
	p.settleIfServed(s, d) // the handler that held it up may have been detached
	if item := p.inbox.Next(s.id); item != d.item {
		*d = delivery{item: item, pause: firstRetry}
	}
	if d.item != nil && !p.leaving {
		handle = d.unserved(s)
	}
	if s.delivering = handle != nil; s.delivering {
		p.handling++
	}
	return handle
}

func (p *Peer) settleIfServed(s *subscription, d *delivery) {
	if len(d.served) > 0 && d.unserved(s) == nil {
		p.inbox.Done(d.item, s.id)
		p.writes.wake.raise()
	}
}
