package post

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	outgoingPrefix   = turn.StatePrefix + "outbox/"  // + publication: wire.Outgoing
	commitmentPrefix = turn.StatePrefix + "sending/" // + publication: wire.Commitment

	// The outbox takes no more past these.
	maxOutbox      = 1024
	maxOutboxBytes = 256 << 20
	// So many documents are matched at once, and more while they are small.
	fewMatching, maxMatching, matchingBytes = 16, 128, 256 << 10
	// inheritanceWait bounds how long publishes wait for records of an earlier run to reach the ring.
	inheritanceWait = 15 * time.Second
	// Stamps rise, unless the last is further ahead than this: a clock that was wrong for a moment must not postdate all that follow.
	maxStampLead = time.Second
)

// Errors of Publish.
var (
	ErrOutboxFull  = errors.New("the outbox is full")
	ErrNameTooLong = fmt.Errorf("a document's name may take at most %d bytes", wire.MaxName)
)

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
	matching                // the ring is being asked
	matched                 // waiting for earlier ones to be committed
	delivering              // committed: its recipients and their numbers are fixed
	answered                // each has it or is absent, and it waits for history
	mailing                 // it is in history
	done
)

type publication struct {
	wire.Outgoing
	wire.Commitment
	phase phase
	size  int
	trace []match.Visit

	inherited map[ring.ID]bool // recipients that were sent a document which it ends, and did not match
	waiting   int              // recipients
	delivered int
	absent    []wire.Recipient
	disks     int

	answeredAt time.Duration // by a recipient, last
}

type outbox struct {
	queue       []*publication // in publish order
	bytes       int
	keeping     bool // some are on their way to history
	lastStampUS int64
	lastOrderUS int64
}

func (o *outbox) add(u *publication) { o.queue, o.bytes = append(o.queue, u), o.bytes+u.size }

func (o *outbox) remove(u *publication) {
	o.queue = slices.DeleteFunc(o.queue, func(other *publication) bool { return other == u })
	o.bytes -= u.size
}

// Pending is a publication without a receipt.
type Pending struct {
	ID            wire.PublicationID
	Name          string
	Matching      bool
	Matched, Done int
}

// Outbox returns the pending publications, in order.
func (p *Post) Outbox() (pending []Pending) {
	for _, u := range p.outbox.queue {
		pending = append(pending, Pending{
			ID: p.idOf(u), Name: u.Envelope.Name, Matching: u.phase < delivering,
			Matched: len(u.Addressed), Done: len(u.Addressed) - u.waiting,
		})
	}
	return pending
}

// Pending counts the publications without a receipt.
func (p *Post) Pending() int { return len(p.outbox.queue) }

func (p *Post) idOf(u *publication) wire.PublicationID {
	return wire.PublicationID{Publisher: p.t.ID(), Number: u.Envelope.Number}
}

// Publish takes a document, with valid facts. Refused follows, or Accepted and then Receipt.
func (p *Post) Publish(name string, document []byte, facts wire.Facts, mode Mode) (id wire.PublicationID, err error) {
	switch err := p.t.Writable(); {
	case len(name) > wire.MaxName:
		return id, ErrNameTooLong
	case err != nil:
		return id, err
	case len(p.outbox.queue) >= maxOutbox || p.outbox.bytes >= maxOutboxBytes:
		return id, ErrOutboxFull
	}
	u := &publication{size: len(document)}
	u.Envelope = wire.Envelope{PublicKey: p.config.PublicKey, Number: p.t.NewNumber(), Name: name, PublishedMS: p.t.WallMS(), Facts: facts}
	u.Envelope.Facts.OrderUS = p.nextOrder(&u.Envelope)
	u.Iterative = mode == Iterative
	p.outbox.add(u)
	p.t.Run(job.Job{Kind: job.Prepare, Seed: p.config.Seed, Document: document, Envelope: u.Envelope}, func(result job.Result) {
		p.onPrepared(u, result)
	})
	return p.idOf(u), nil
}

func (p *Post) onPrepared(u *publication, result job.Result) {
	p.t.MarkDue()
	if result.Problem != nil {
		p.outbox.remove(u)
		p.t.Emit(Refused{p.idOf(u), *result.Problem})
		return
	}
	u.Envelope, u.Outline, u.phase = result.Envelope, result.Outline, prepared
	p.outbox.bytes += len(u.Envelope.Body) - u.size
	u.size = len(u.Envelope.Body)
	p.t.Save(turn.NumberKey(outgoingPrefix, u.Envelope.Number), wire.Marshal(&u.Outgoing))
	p.t.AfterWrite(func() { p.t.Emit(Accepted{p.idOf(u), result.Mended}) })
}

// readyToMatch waits for the ring to have the records that this peer brought
// from an earlier run, as some may be subscriptions that nobody else remembers.
func (p *Post) readyToMatch() bool {
	if p.config.NotAlone && (p.ring.Alone() || !p.ring.Met()) {
		return false
	}
	return p.ring.Alone() || p.ring.InRing() && (!p.records.Inheriting() || p.t.Now()-p.ring.JoinedAt() > inheritanceWait)
}

// advanceOutbox matches documents side by side, and commits them in publish order.
func (p *Post) advanceOutbox() {
	inOrder, started, bytes := true, 0, 0
	for _, u := range p.outbox.queue {
		if u.phase == prepared && p.readyToMatch() {
			if u.phase = matching; u.Envelope.Facts.Effect == wire.Erase || u.Envelope.Facts.Key == wire.ProfileKey { // it is for nobody's queries
				p.onMatched(u, match.Result{Alone: p.ring.Alone()})
			} else {
				p.matcher.Match(&u.Outgoing, func(result match.Result) { p.onMatched(u, result) })
			}
		}
		if u.phase == matched && inOrder {
			p.commit(u)
		}
		if u.phase < delivering {
			inOrder = false
			if started, bytes = started+1, bytes+u.size; started >= maxMatching || started >= fewMatching && bytes >= matchingBytes {
				return
			}
		}
	}
}

func (p *Post) onMatched(u *publication, result match.Result) {
	p.t.MarkDue()
	if result.Alone && p.config.NotAlone {
		u.phase = prepared // the others left meanwhile
		return
	}
	u.phase, u.trace, u.Alone = matched, result.Trace, result.Alone
	for _, subscriber := range result.Subscribers {
		u.Addressed = append(u.Addressed, wire.Recipient{Subscriber: subscriber})
	}
}

// commit gives the document each subscriber's next number, and stores that
// before anything is sent. A retry, even after a restart, never matches again.
func (p *Post) commit(u *publication) {
	if u.StampUS = p.t.WallMS() * 1000; p.outbox.lastStampUS < u.StampUS+maxStampLead.Microseconds() {
		u.StampUS = max(u.StampUS, p.outbox.lastStampUS+1)
	}
	p.outbox.lastStampUS = u.StampUS
	p.audiences.inherit(u)
	for i := range u.Addressed {
		recipient := &u.Addressed[i]
		last := p.sending.cursors.byPeer[recipient.Subscriber]
		recipient.Sequence, recipient.After = last.Sequence+1, last.Number
		p.sending.cursors.set(recipient.Subscriber, wire.Cursor{Number: u.Envelope.Number, Sequence: recipient.Sequence})
	}
	u.phase, u.waiting = delivering, len(u.Addressed)
	p.t.Save(turn.NumberKey(commitmentPrefix, u.Envelope.Number), wire.Marshal(&u.Commitment))
	p.t.AfterWrite(func() { p.startDelivery(u) })
}

func (p *Post) restoreOutgoing(_ uint64, value []byte) error {
	u := &publication{phase: prepared}
	if err := wire.Unmarshal(value, &u.Outgoing); err != nil {
		return err
	}
	u.size, p.outbox.lastOrderUS = len(u.Envelope.Body), max(p.outbox.lastOrderUS, u.Envelope.Facts.OrderUS)
	p.outbox.add(u)
	return nil
}

func (p *Post) restoreCommitment(number uint64, value []byte) error {
	i := slices.IndexFunc(p.outbox.queue, func(u *publication) bool { return u.Envelope.Number == number })
	if i < 0 {
		return errors.New("its document is missing")
	}
	u := p.outbox.queue[i]
	if err := wire.Unmarshal(value, &u.Commitment); err != nil {
		return err
	}
	for _, first := range u.Recipients {
		u.Addressed = append(u.Addressed, wire.Recipient{Subscriber: first.Subscriber, Sequence: first.Sequence})
	}
	u.StampUS = cmp.Or(u.StampUS, u.Envelope.PublishedMS*1000)
	u.phase, u.waiting = delivering, len(u.Addressed)
	p.startDelivery(u)
	return nil
}
