// Package publisher publishes many documents in order without waiting between
// them, and reports what became of each in the same order.
package publisher

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/pathcast/internal/codec/mend"
	"example.com/pathcast/peer"
)

// Bounds on the documents that are not yet reported, which keep a long input
// within little memory. A larger document goes on its own.
const maxUnreported, maxUnreportedBytes = 4096, 8 << 20

// Config says how documents are published.
type Config struct {
	Timeout   time.Duration // bounds joining, and each receipt
	Alone     bool          // do not wait for another member
	NotAlone  bool          // as in the peer's Config; without it, to have met a member once is enough
	Stored    bool          // the peer's outbox outlasts the process
	OnlyOwn   bool          // leave what earlier runs put in the outbox for the caller to report
	Iterative bool
	Facts     peer.Document // its Key, Expires, Keep and Meta go on every document
	// Report is given each document's receipt, or the reason why it has none.
	Report func(name string, receipt peer.Receipt, err error)
}

// A Publisher is for one goroutine at a time.
type Publisher struct {
	cfg        Config
	peer       *peer.Peer
	joined     bool
	unreported chan outcome
	room       *semaphore.Weighted // in bytes
	stalled    atomic.Bool         // a receipt did not come in time
	closing    sync.Once
	reported   chan struct{}
}

// An outcome is a publication under way, or a refusal.
type outcome struct {
	name        string
	publication *peer.Publication
	since       time.Time
	bytes       int64 // taken from room
	err         error
}

// Start returns a publisher that reports until it is closed or ctx ends,
// beginning with what an earlier run left in the peer's outbox.
func Start(ctx context.Context, p *peer.Peer, cfg Config) *Publisher {
	pub := &Publisher{
		cfg: cfg, peer: p, room: semaphore.NewWeighted(maxUnreportedBytes),
		unreported: make(chan outcome, maxUnreported), reported: make(chan struct{}),
	}
	go pub.report(ctx)
	if cfg.OnlyOwn {
		return pub
	}
	for _, publication := range p.Resumed() {
		pub.unreported <- outcome{name: publication.Name, publication: publication, since: time.Now()}
	}
	return pub
}

// Close waits until every document has been reported.
func (p *Publisher) Close() {
	p.closing.Do(func() { close(p.unreported) })
	<-p.reported
}

// Stalled reports whether a receipt did not come in time.
func (p *Publisher) Stalled() bool { return p.stalled.Load() }

// Join waits until the peer may publish.
func (p *Publisher) Join(ctx context.Context) error {
	if p.joined {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.cfg.Timeout)
	defer cancel()
	err := p.peer.WaitConnected(ctx)
	if err == nil && !p.cfg.Alone && (p.cfg.NotAlone || !p.peer.Status().Met) {
		err = p.peer.WaitForMember(ctx)
	}
	// Those who do not answer may be publishers with the same mistake, on their way out.
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodeNoLink && p.peer.Status().Trouble == "" {
		err = &peer.Error{Code: peer.CodeAlone, Message: e.Message + ", or the link or its secret may be wrong"}
	}
	p.joined = err == nil
	return err
}

// Publish starts a document on its way. A bad one is reported; an error means
// that no more can be published.
func (p *Publisher) Publish(ctx context.Context, d peer.Document) error {
	name := d.Name
	if !p.joined { // nobody should wait for the network only to hear of a missing bracket
		if _, err := mend.Parse(d.Bytes); err != nil {
			p.Refuse(name, err)
			return nil
		}
		if err := p.Join(ctx); err != nil {
			return err
		}
	}
	if p.stalled.Load() {
		return fmt.Errorf("stopped at %s, since an earlier document got no receipt within %v", name, p.cfg.Timeout)
	}
	// Room comes with the next receipt, or else with that receipt's timeout.
	ctx, cancel := context.WithTimeout(ctx, 2*p.cfg.Timeout)
	defer cancel()
	_, err := p.enqueue(ctx, d)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("stopped at %s, since the outbox stays full", name)
	}
	return err
}

// PublishDurably waits for room for as long as it takes, and then until the
// peer has stored the document or refused it. It returns the publication's id.
func (p *Publisher) PublishDurably(ctx context.Context, d peer.Document) (id string, err error) {
	publication, err := p.enqueue(ctx, d)
	if publication == nil {
		return "", err
	}
	// Giving up at an interrupt would leave the caller unsure whether to publish it again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.cfg.Timeout)
	defer cancel()
	if err := publication.Accepted(ctx); err != nil && !refused(err) {
		return "", err
	}
	return publication.ID, nil
}

// Refuse reports, in its turn, a document that cannot be published.
func (p *Publisher) Refuse(name string, err error) {
	p.unreported <- outcome{name: name, err: err}
}

// enqueue returns neither a publication nor an error for a document that it refused.
func (p *Publisher) enqueue(ctx context.Context, d peer.Document) (*peer.Publication, error) {
	bytes := int64(min(len(d.Bytes), maxUnreportedBytes))
	if err := p.room.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	d = WithFacts(d, p.cfg.Facts)
	d.Iterative = p.cfg.Iterative
	publication, err := p.peer.Enqueue(ctx, d)
	if err != nil && !refused(err) {
		p.room.Release(bytes)
		return nil, err
	}
	p.unreported <- outcome{name: d.Name, publication: publication, since: time.Now(), bytes: bytes, err: err}
	return publication, nil
}

func refused(err error) bool {
	e, ok := errors.AsType[*peer.Error](err)
	return ok && (e.Code == peer.CodeDocument || e.Code == peer.CodeLimit)
}

func (p *Publisher) report(ctx context.Context) {
	defer close(p.reported)
	var lastReceipt time.Time
	for o := range p.unreported {
		var receipt peer.Receipt
		if o.err == nil {
			// Time spent behind documents that are getting through does not count.
			if lastReceipt.After(o.since) {
				o.since = lastReceipt
			}
			receipt, o.err = p.await(ctx, o)
		}
		p.room.Release(o.bytes)
		p.cfg.Report(o.name, receipt, o.err)
		if o.err == nil {
			lastReceipt = time.Now()
		}
	}
}

func (p *Publisher) await(ctx context.Context, o outcome) (peer.Receipt, error) {
	ctx, cancel := context.WithDeadline(ctx, o.since.Add(p.cfg.Timeout))
	defer cancel()
	receipt, err := o.publication.Wait(ctx)
	var cause string
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		p.stalled.Store(true)
		if cause = fmt.Sprintf("no receipt within %v", p.cfg.Timeout); p.cfg.NotAlone && p.peer.Status().Alone {
			cause += ", since no other member is in the network"
		}
	case errors.Is(err, context.Canceled):
		cause = "interrupted"
	default:
		return receipt, err
	}
	if p.cfg.Stored {
		return receipt, fmt.Errorf("%s: %s is still pending, and a later run finishes it", cause, o.publication.ID)
	}
	return receipt, fmt.Errorf("%s: %s is unfinished, and with --no-data it is given up at exit", cause, o.publication.ID)
}
