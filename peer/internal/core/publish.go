package core

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// The outbox takes no more past these.
	maxOutbox      = 1024
	maxOutboxBytes = 256 << 20
	// maxRuns is how many documents are matched at once.
	maxRuns = 16
	// inheritanceWait bounds how long publishes wait for records of an earlier run to reach the ring.
	inheritanceWait = 15 * time.Second
)

// Errors of Publish.
var (
	ErrOutboxFull  = errors.New("the outbox is full")
	ErrNameTooLong = fmt.Errorf("a document's name may take at most %d bytes", wire.MaxName)
)

// PublicationID names a call of Publish.
type PublicationID = wire.PublicationID

// Mode says who sends the next steps of a publish.
type Mode int

// The modes.
const (
	Recursive Mode = iota // each holder
	Iterative             // the publisher
)

// A publication goes through these phases in order.
type phase int

const (
	preparing  phase = iota // being parsed, packed and signed
	prepared                // waiting for its turn to be matched
	matching                // its run is under way
	matched                 // waiting for earlier ones to be committed
	delivering              // committed: its recipients and their numbers are fixed
)

type publication struct {
	wire.Outgoing
	wire.Commitment
	phase phase
	size  int
	trace []Visit

	waiting           int // recipients
	delivered, stored int
}

type outboxState struct {
	queue []*publication // in publish order
	bytes int
	runs  map[uint64]*run
}

// Pending is a publication without a receipt.
type Pending struct {
	ID            PublicationID
	Name          string
	Matching      bool
	Matched, Done int
}

// Outbox returns the pending publications, in order.
func (c *Core) Outbox() (pending []Pending) {
	for _, p := range c.outbox.queue {
		pending = append(pending, Pending{
			ID: c.idOf(p), Name: p.Envelope.Name, Matching: p.phase < delivering,
			Matched: len(p.Recipients), Done: len(p.Recipients) - p.waiting,
		})
	}
	return pending
}

func (c *Core) idOf(p *publication) PublicationID {
	return PublicationID{Publisher: c.id, Number: p.Envelope.Number}
}

// Publish takes a document. Refused follows, or Accepted and then Receipt.
func (c *Core) Publish(name string, document []byte, mode Mode) (PublicationID, error) {
	switch {
	case len(name) > wire.MaxName:
		return PublicationID{}, ErrNameTooLong
	case c.disk.failure != nil:
		return PublicationID{}, errors.Join(ErrStorage, c.disk.failure)
	case len(c.outbox.queue) >= maxOutbox || c.outbox.bytes >= maxOutboxBytes:
		return PublicationID{}, ErrOutboxFull
	}
	p := &publication{size: len(document)}
	p.Envelope = wire.Envelope{PublicKey: c.publicKey, Number: c.newNumber(), Name: name, PublishedMS: c.wallMS}
	p.Iterative = mode == Iterative
	c.addPublication(p)
	c.run(job.Job{Kind: job.Prepare, Seed: c.config.Seed, Document: document, Envelope: p.Envelope}, func(result job.Result) {
		c.onPrepared(p, result)
	})
	return c.idOf(p), nil
}

func (c *Core) addPublication(p *publication) {
	c.outbox.queue = append(c.outbox.queue, p)
	c.outbox.bytes += p.size
}

func (c *Core) removePublication(p *publication) {
	c.outbox.queue = remove(c.outbox.queue, p)
	c.outbox.bytes -= p.size
}

func (c *Core) onPrepared(p *publication, result job.Result) {
	c.stir()
	if result.Problem != nil {
		c.removePublication(p)
		c.emit(Refused{c.idOf(p), *result.Problem})
		return
	}
	p.Envelope, p.Outline, p.phase = result.Envelope, result.Outline, prepared
	c.outbox.bytes += len(p.Envelope.Body) - p.size
	p.size = len(p.Envelope.Body)
	c.save(numberKey(outgoingPrefix, p.Envelope.Number), wire.Marshal(&p.Outgoing))
	c.afterWrite(func() { c.emit(Accepted{c.idOf(p)}) })
}

// readyToMatch waits for the ring to have the records that this peer brought
// from an earlier run, as some may be subscriptions that nobody else remembers.
func (c *Core) readyToMatch() bool {
	if c.config.NotAlone && (c.joining.alone || !c.met()) {
		return false
	}
	return c.joining.alone ||
		c.inRing() && (!c.holding.inherited || c.now-c.joining.joinedAt > inheritanceWait)
}

// advanceOutbox matches documents side by side, and commits them in publish order.
func (c *Core) advanceOutbox() {
	inOrder, started := true, 0
	for _, p := range slices.Clone(c.outbox.queue) {
		if p.phase == prepared && started < maxRuns && c.readyToMatch() {
			c.startMatching(p)
		}
		if p.phase == matched && inOrder {
			c.commit(p)
		}
		if p.phase < delivering {
			inOrder = false
			if started++; started >= maxRuns {
				return
			}
		}
	}
}

func (c *Core) startMatching(p *publication) {
	p.phase = matching
	step := wire.Step{Publication: c.idOf(p), Outline: p.Outline, Iterative: p.Iterative}
	c.startRun(step, p.Envelope.Body, func(r *run) {
		c.stir()
		if r.alone && c.config.NotAlone {
			p.phase = prepared // the others left meanwhile
			return
		}
		p.phase, p.trace, p.Alone = matched, r.trace, r.alone
		for _, subscriber := range sortedIDs(r.matched) {
			p.Recipients = append(p.Recipients, wire.Recipient{Subscriber: subscriber})
		}
	})
}

// commit gives the document each subscriber's next number, and stores that
// before anything is sent. A retry, even after a restart, never matches again.
func (c *Core) commit(p *publication) {
	for i := range p.Recipients {
		recipient := &p.Recipients[i]
		cursor := wire.Cursor{
			Number: p.Envelope.Number, Sequence: c.delivering.cursors[recipient.Subscriber].Sequence + 1, UsedMS: c.wallMS,
		}
		recipient.Sequence, c.delivering.cursors[recipient.Subscriber] = cursor.Sequence, cursor
		c.save(sentPrefix+recipient.Subscriber.String(), wire.Marshal(&cursor))
	}
	p.phase, p.waiting = delivering, len(p.Recipients)
	c.save(numberKey(commitmentPrefix, p.Envelope.Number), wire.Marshal(&p.Commitment))
	c.afterWrite(func() { c.startDelivery(p) })
}

func (c *Core) finishPublication(p *publication) {
	c.removePublication(p)
	c.erase(numberKey(outgoingPrefix, p.Envelope.Number))
	c.erase(numberKey(commitmentPrefix, p.Envelope.Number))
	c.emit(Receipt{
		Publication: c.idOf(p), Name: p.Envelope.Name,
		Delivered: p.delivered, Stored: p.stored, Alone: p.Alone, Trace: p.trace,
	})
}

func (c *Core) restoreOutgoing(value []byte) error {
	p := &publication{phase: prepared}
	if err := wire.Unmarshal(value, &p.Outgoing); err != nil {
		return err
	}
	p.size = len(p.Envelope.Body)
	c.addPublication(p)
	return nil
}

func (c *Core) restoreCommitment(number uint64, value []byte) error {
	i := slices.IndexFunc(c.outbox.queue, func(p *publication) bool { return p.Envelope.Number == number })
	if i < 0 {
		return errors.New("its document is missing")
	}
	p := c.outbox.queue[i]
	if err := wire.Unmarshal(value, &p.Commitment); err != nil {
		return err
	}
	p.phase, p.waiting = delivering, len(p.Recipients)
	c.startDelivery(p)
	return nil
}
