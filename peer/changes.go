package peer

import (
	"context"
	"iter"
)

// A Change is a set of things that have changed.
type Change uint8

// The things that can change.
const (
	StatusChanged Change = 1 << iota // other than in its counters
	SubscriptionsChanged
	InboxChanged
	OutboxChanged
	MembersChanged

	allChanged Change = 1<<iota - 1
)

// Changes yields every bit at first, and then whatever has changed since the
// last yield, so a slow reader misses nothing and delays nothing. It ends with
// ctx, or once it has yielded the peer's leaving.
func (p *Peer) Changes(ctx context.Context) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		unseen := new(allChanged)
		p.mu.Lock()
		p.news.readers[unseen] = struct{}{}
		p.mu.Unlock()
		defer func() {
			p.mu.Lock()
			delete(p.news.readers, unseen)
			p.mu.Unlock()
		}()
		for ctx.Err() == nil {
			p.mu.Lock()
			change, next, left := *unseen, p.news.subscribe(), p.left
			*unseen = 0
			p.mu.Unlock()
			if change != 0 && !yield(change) || left {
				return
			}
			select { // either reason to stop is seen above
			case <-next:
			case <-ctx.Done():
			case <-p.life.Done():
			}
		}
	}
}

// news wakes those who wait for a change.
type news struct {
	next    chan struct{}
	readers map[*Change]struct{} // what each reader of Changes has yet to see
	status  Status               // as last announced
}

// subscribe returns a channel that the next add closes.
func (n *news) subscribe() <-chan struct{} {
	if n.next == nil {
		n.next = make(chan struct{})
	}
	return n.next
}

// add announces a change. An empty one wakes only this package's own waiters.
func (n *news) add(change Change) {
	for unseen := range n.readers {
		*unseen |= change
	}
	if n.next != nil {
		close(n.next)
		n.next = nil
	}
}

func (p *Peer) noteStatus() {
	if s := p.status(); s != p.news.status {
		if s.Neighbours > p.news.status.Neighbours || s.State != p.news.status.State {
			p.roaming.wake.raise()
		}
		p.news.status = s
		p.news.add(StatusChanged)
	}
}
