package peer

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/roster"
	"example.com/pathcast/peer/internal/wire"
)

// A Document is something to publish.
type Document struct {
	Name  string // for people, such as a file's name; at most 1,024 bytes
	Bytes []byte // XML or JSON of at most 16 MiB, which must not change afterwards

	// Key makes it replace its author's earlier documents with this key; at most 1,024 bytes.
	// A CAP alert has one of its own, and replaces or cancels those that it references.
	Key string
	// Expires is when it is no longer in force. Zero is never, or what a CAP alert says.
	Expires time.Time
	// Keep is how long the network keeps it: at most 366 days, or [KeepNothing]. Zero is 7 days.
	Keep time.Duration
	// Meta is up to 16 strings, of 2 KiB in all, that queries read by meta(name).
	// "source" says where the document came from, in words.
	Meta map[string]string

	// For names the member for whom a group's host publishes it. No other peer may.
	For string

	// Iterative makes the publisher send each step of the matching itself.
	// Otherwise the states' holders send them on, which is quicker.
	Iterative bool
	// Mended lists what the caller has repaired, as in the feed that this is an item of.
	// The receipt repeats it.
	Mended []string
}

// A Receipt says that a publication has reached everyone whose subscription it
// matched. It counts peers, the publisher included. Its JSON is what the
// commands print and, with the trace, what pathcast.js gives.
type Receipt struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Matched   int      `json:"matched"`   // Delivered + Stored, unless Kept is 0
	Delivered int      `json:"delivered"` // have it in their inbox
	Stored    int      `json:"stored"`    // are away, and get it when they return
	Kept      int      `json:"kept"`      // disks that have the document; with none, nobody counts as Stored
	Alone     bool     `json:"alone"`     // the publisher knew no other member, so some subscribers may get it late
	Mended    []string `json:"mended"`    // the slips of a feed or a test report that were repaired, unless that was in an earlier run
	Trace     []Visit  `json:"-"`         // the states that the matching visited, unless that was in an earlier run
}

// A Publication is a document on its way. It goes on until it has a receipt,
// after a restart too if the peer has [Config.Data].
type Publication struct {
	ID, Name string

	peer           *Peer
	accepted, done chan struct{}
	receipt        Receipt
	refusal        error
	premended      []string // by the caller
	mended         []string // by the peer
}

// Progress is how far a publication has got.
type Progress struct {
	ID, Name string
	Matching bool // its subscribers are not yet known
	Matched  int  // subscribers
	Done     int  // of those, how many are served
}

// Publish is [Peer.Enqueue] and then [Publication.Wait].
func (p *Peer) Publish(ctx context.Context, d Document) (Receipt, error) {
	u, err := p.Enqueue(ctx, d)
	if err != nil {
		return Receipt{}, err
	}
	return u.Wait(ctx)
}

// Enqueue returns as soon as a document has its place in the order of this
// peer's publications, so that many can be on their way at once. It waits while
// the outbox is full.
func (p *Peer) Enqueue(ctx context.Context, d Document) (*Publication, error) {
	facts, err := d.facts()
	if err != nil {
		return nil, err
	}
	if len(d.Bytes) > xmldoc.MaxSize {
		return nil, overLimit("the document", xmldoc.MaxSize>>20, "MiB")
	}
	if d.For != "" {
		p.input(func() {
			if g := p.core.Group(); g != nil && g.ByName(d.For) != nil {
				facts.Person = new(g.ByName(d.For).Person())
			}
		})
		if facts.Person == nil {
			return nil, groupError(roster.ErrNoSuchName)
		}
	}
	mode := core.Recursive
	if d.Iterative {
		mode = core.Iterative
	}
	u, err := p.enqueue(ctx, d.Name, d.Bytes, facts, mode)
	if err == nil {
		u.premended = slices.Clone(d.Mended)
	}
	return u, err
}

func (p *Peer) enqueue(ctx context.Context, name string, document []byte, facts wire.Facts, mode core.Mode) (*Publication, error) {
	var u *Publication
	var refusal error
	err := p.await(ctx, func() bool {
		if refusal = p.writeFailure(); refusal != nil {
			return true
		}
		p.advance()
		id, err := p.core.Publish(name, document, facts, mode)
		switch {
		case errors.Is(err, core.ErrOutboxFull):
			return false
		case err != nil:
			refusal = p.refusal(err)
		default:
			u = p.track(id, name)
			p.wake.raise()
		}
		return true
	})
	if err != nil {
		return nil, waitingFor("room in the outbox", err)
	}
	return u, refusal
}

// Accepted waits until the document is found well-formed and is in the stored outbox.
func (u *Publication) Accepted(ctx context.Context) error {
	if err := u.peer.wait(ctx, u.accepted); err != nil {
		return waitingFor("the document to be stored", err)
	}
	return u.refusal
}

// Wait waits for the receipt. If ctx ends first, the publication goes on.
func (u *Publication) Wait(ctx context.Context) (Receipt, error) {
	if err := u.peer.wait(ctx, u.done); err != nil {
		return Receipt{}, waitingFor("the receipt", err)
	}
	receipt := u.receipt
	receipt.Mended = append(append([]string{}, u.premended...), u.mended...) // never null in JSON
	return receipt, u.refusal
}

// Resumed returns the publications that an earlier run left unfinished, in
// order, whether or not they have finished since.
func (p *Peer) Resumed() []*Publication { return slices.Clone(p.resumed) }

// Outbox returns the unfinished publications, in order.
func (p *Peer) Outbox() []Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return convert(p.core.Outbox(), func(o core.Pending) Progress {
		return Progress{ID: o.ID.String(), Name: o.Name, Matching: o.Matching, Matched: o.Matched, Done: o.Done}
	})
}

func (p *Peer) track(id core.PublicationID, name string) *Publication {
	u := &Publication{ID: id.String(), Name: name, peer: p, accepted: make(chan struct{}), done: make(chan struct{})}
	p.publications[id] = u
	p.news.add(OutboxChanged)
	return u
}

func (u *Publication) accept() {
	if !isClosed(u.accepted) {
		close(u.accepted)
	}
}

func (p *Peer) refuse(o core.Refused) {
	if u := p.publications[o.Publication]; u != nil {
		u.refusal = documentError(o.Problem)
		p.finish(o.Publication, u)
	}
}

func (p *Peer) giveReceipt(o core.Receipt) {
	if u := p.publications[o.Publication]; u != nil {
		u.receipt = Receipt{
			ID: u.ID, Name: u.Name, Matched: o.Matched, Kept: o.Kept, Delivered: o.Delivered, Stored: o.Stored,
			Alone: o.Alone, Trace: convert(o.Trace, newVisit),
		}
		p.finish(o.Publication, u)
	}
}

func (p *Peer) finish(id core.PublicationID, u *Publication) {
	delete(p.publications, id)
	u.accept()
	close(u.done)
	p.news.add(OutboxChanged)
}
