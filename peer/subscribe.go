package peer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/wire"
)

const maxLabel = 1024

// A Query says which documents a subscriber wants.
type Query struct {
	// XPath is an XPath 1.0 expression. A document matches if its value is true.
	XPath string
	// Namespaces binds prefixes to URIs, beyond the built-in ones.
	Namespaces map[string]string
	// Variables gives each $name its value: a string, a boolean or any kind of number.
	// The same expression with other values is another subscription.
	Variables map[string]any
	// Label is the user's name for the subscription, of at most 1,024 bytes. It is
	// stored and never sent. An empty one leaves a stored label as it is.
	Label string
	// Since makes a new subscription begin with the kept documents from that time on,
	// oldest first. One that is stored already goes on from where it was.
	Since time.Time
	// Transient makes a new subscription end when the peer leaves, or else when it is next
	// opened. Cancelling it leaves alone an equal one that is not transient.
	Transient bool
}

// A Handler takes a notification. By returning nil it marks it as handled.
type Handler func(Notification) error

// A Subscription is a handle on a stored subscription, with at most one handler.
type Subscription struct {
	peer      *Peer
	stored    *subscription
	handler   Handler
	transient bool
}

// A subscription is what all handles on one query share.
type subscription struct {
	id         uint64
	query      wire.Query
	label      string
	confirmed  bool
	transient  bool
	settled    chan struct{}   // closed when it is confirmed or ended
	attached   []*Subscription // the handles that have a handler
	delivering bool            // a goroutine is offering its notifications
}

var errCancelled = &Error{Code: CodeNotFound, Message: "the subscription has been cancelled"}

// Subscribe is [Peer.Add] and then [Subscription.Wait]. If ctx ends first, it
// leaves the subscriptions as they were.
func (p *Peer) Subscribe(ctx context.Context, q Query, h Handler) (*Subscription, error) {
	s, isNew, err := p.add(q, h)
	if err != nil {
		return nil, err
	}
	if err := s.Wait(ctx); err != nil {
		p.input(func() {
			if s.detach(); isNew && len(s.stored.attached) == 0 {
				p.end(s.stored)
			}
		})
		return nil, err
	}
	return s, nil
}

// Add subscribes, without waiting for the network. If a subscription with the
// same expression and bindings is stored, Add attaches to that.
//
// The handler gets the subscription's notifications in order, one at a time, on
// a goroutine of the peer's. If it fails, the same notification is offered again
// after a pause that doubles from a second to a minute. If several handlers are
// attached, each gets it. With a nil handler, notifications wait for a later one
// or for [Peer.Receive].
func (p *Peer) Add(q Query, h Handler) (*Subscription, error) {
	s, _, err := p.add(q, h)
	return s, err
}

func (p *Peer) add(q Query, h Handler) (s *Subscription, isNew bool, err error) {
	if err := checkLabel(q.Label); err != nil {
		return nil, false, err
	}
	query, err := p.compile(q)
	if err != nil {
		return nil, false, err
	}
	var past time.Duration
	if !q.Since.IsZero() {
		past = min(max(time.Since(q.Since), 0), 2*wire.MaxKeep)
	}
	err = errLeft
	p.input(func() {
		if p.leaving {
			return
		}
		if err = p.writeFailure(); err != nil && !p.subscribedTo(query) {
			return
		}
		var id core.SubscriptionID
		if id, err = p.core.Subscribe(query, past); err != nil {
			err = p.refusal(err)
			return
		}
		s = &Subscription{peer: p, stored: p.subscriptions[uint64(id)], handler: h, transient: q.Transient}
		if isNew = s.stored == nil; isNew {
			s.stored = p.register(id, query)
		}
		if isNew || !q.Transient {
			p.setTransient(s.stored, q.Transient)
		}
		if q.Label != "" {
			p.setLabel(s.stored, q.Label)
		}
		if p.shareSubscription(s.stored, true); h != nil {
			s.stored.attached = append(s.stored.attached, s)
			p.offer(s.stored)
		}
	})
	return s, isNew, err
}

// compile checks a query, and leaves out the variables that it does not use, which others need not see.
func (p *Peer) compile(q Query) (wire.Query, error) {
	compiled, err := xpath.CompileWith(q.XPath, q.Namespaces, q.Variables)
	if err != nil {
		return wire.Query{}, p.refusal(err)
	}
	return wire.NewQuery(q.XPath, q.Namespaces).With(compiled.Variables()), nil
}

func (p *Peer) subscribedTo(query wire.Query) bool {
	return slices.ContainsFunc(p.core.Subscriptions(), func(s core.Subscription) bool { return s.Query.Key() == query.Key() })
}

// Subscriptions returns a handle on each subscription, oldest first.
func (p *Peer) Subscriptions() []*Subscription {
	p.mu.Lock()
	defer p.mu.Unlock()
	return convert(p.sortedSubscriptions(), func(stored *subscription) *Subscription {
		return &Subscription{peer: p, stored: stored}
	})
}

// ID names the subscription within its peer, in every run.
func (s *Subscription) ID() uint64 { return s.stored.id }

// Query returns what was subscribed to.
func (s *Subscription) Query() Query {
	s.peer.mu.Lock()
	defer s.peer.mu.Unlock()
	query := s.stored.query
	return Query{XPath: query.Text, Namespaces: query.Bindings(), Variables: query.Values(), Label: s.stored.label}
}

// Confirmed reports whether every publish from now on will see the subscription.
func (s *Subscription) Confirmed() bool {
	s.peer.mu.Lock()
	defer s.peer.mu.Unlock()
	return s.stored.confirmed
}

// Wait waits until the subscription is confirmed.
func (s *Subscription) Wait(ctx context.Context) error {
	if err := s.peer.wait(ctx, s.stored.settled); err != nil {
		return waitingFor("the network to confirm the subscription", err)
	}
	if !s.Confirmed() {
		return errCancelled
	}
	return nil
}

// SetLabel replaces the subscription's label.
func (s *Subscription) SetLabel(label string) error {
	if err := checkLabel(label); err != nil {
		return err
	}
	var err error = errLeft
	s.peer.input(func() {
		if err = errCancelled; s.peer.subscriptions[s.stored.id] != nil {
			s.peer.setLabel(s.stored, label)
			s.peer.shareSubscription(s.stored, true)
			err = nil
		}
	})
	return err
}

// Detach drops this handle's handler, and keeps the subscription.
func (s *Subscription) Detach() { s.peer.input(s.detach) }

func (s *Subscription) detach() {
	s.stored.attached = slices.DeleteFunc(s.stored.attached, func(other *Subscription) bool { return other == s })
	if len(s.stored.attached) == 0 {
		delete(s.peer.retired, s.stored.id)
	}
}

// Cancel ends the subscription here at once, and waits until the network has
// dropped it, which goes on if ctx ends first. But if both this handle and
// another have a handler, Cancel only detaches: the last of them ends it.
func (s *Subscription) Cancel(ctx context.Context) error {
	return s.endBy(ctx, func() {
		if s.detach(); (s.handler == nil || len(s.stored.attached) == 0) && (s.stored.transient || !s.transient) {
			s.peer.end(s.stored)
		}
	})
}

// Retire ends a subscription that another replaces, and waits as Cancel does.
// What was published while it was active still arrives, in later runs too, and
// stays unhandled until its handlers or [Peer.Receive] have taken it. To miss
// nothing in between, retire a subscription after its successor is confirmed.
func (s *Subscription) Retire(ctx context.Context) error {
	return s.endBy(ctx, func() { s.peer.retire(s.stored) })
}

func (s *Subscription) endBy(ctx context.Context, end func()) error {
	var dropped *drop
	present := s.peer.input(func() {
		end()
		dropped = s.peer.dropping[s.stored.id]
	})
	if !present {
		return errLeft
	}
	if dropped == nil {
		return nil
	}
	return waitingFor("the network to drop the subscription", s.peer.wait(ctx, dropped.done))
}

func (p *Peer) register(id core.SubscriptionID, query wire.Query) *subscription {
	s := &subscription{id: uint64(id), query: query, settled: make(chan struct{})}
	p.subscriptions[s.id] = s
	p.news.add(SubscriptionsChanged)
	return s
}

func (p *Peer) restoreSubscriptions() error {
	stored, err := p.store.Scan(labelPrefix)
	if err != nil {
		return err
	}
	labels := map[string]string{}
	for _, e := range stored {
		labels[e.Key] = string(e.Value)
	}
	for _, s := range p.core.Subscriptions() {
		p.register(s.ID, s.Query).label = labels[labelKey(uint64(s.ID))]
	}
	return p.restoreTransient()
}

func (p *Peer) sortedSubscriptions() []*subscription {
	return slices.SortedFunc(maps.Values(p.subscriptions), func(a, b *subscription) int { return cmp.Compare(a.id, b.id) })
}

func (p *Peer) confirm(id uint64) {
	if s := p.subscriptions[id]; s != nil && !s.confirmed {
		s.confirmed = true
		close(s.settled)
		p.news.add(SubscriptionsChanged)
	}
}

// A drop is the network's forgetting of a subscription.
type drop struct {
	done    chan struct{}
	retired bool
}

func (p *Peer) end(s *subscription) {
	if p.core.Unsubscribe(core.SubscriptionID(s.id)) {
		p.unregister(s, false)
		s.attached = nil
		p.inbox.Abandon(s.id)
		p.inboxChanged()
	}
}

func (p *Peer) retire(s *subscription) {
	if p.core.Retire(core.SubscriptionID(s.id)) {
		p.unregister(s, true)
		if len(s.attached) > 0 {
			p.retired[s.id] = s
		}
	}
}

func (p *Peer) unregister(s *subscription, retired bool) {
	p.shareSubscription(s, false)
	p.dropping[s.id] = &drop{make(chan struct{}), retired}
	if !s.confirmed {
		close(s.settled)
	}
	s.confirmed = false
	delete(p.subscriptions, s.id)
	p.setLabel(s, "")
	p.setTransient(s, false)
	p.news.add(SubscriptionsChanged)
}

func (p *Peer) dropped(id uint64) {
	if d := p.dropping[id]; d != nil {
		close(d.done)
		delete(p.dropping, id)
		p.news.add(0)
	}
}

const labelPrefix = "label/"

func labelKey(subscription uint64) string { return fmt.Sprintf("%s%016x", labelPrefix, subscription) }

func checkLabel(label string) error {
	if len(label) > maxLabel {
		return overLimit("the label", maxLabel, "bytes")
	}
	return nil
}

func (p *Peer) setLabel(s *subscription, label string) {
	if s.label == label {
		return
	}
	s.label = label
	var value []byte
	if label != "" {
		value = []byte(label)
	}
	p.writes.put(labelKey(s.id), value)
	p.news.add(SubscriptionsChanged)
}
