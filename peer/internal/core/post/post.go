// Package post gets each document to each of its subscribers, once and in its
// publisher's order. It is the publisher's outbox, the subscriber's way in, and
// the mail that other peers keep for a subscriber who is away.
package post

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Matcher is the layer below, as [match.Matcher] describes it.
type Matcher interface {
	Match(document *wire.Outgoing, then func(match.Result))
	Open(envelope wire.Envelope, then func(match.Opened))
	Subscribed() bool
}

// Records is what this layer needs of [replica.Replica].
type Records interface {
	Answers(key ring.ID) bool
	At(key ring.ID) []*records.Held
	HasRoom() bool
	Inheriting() bool
	Put(copies []wire.Record, then func())
	Replicate(copies []wire.Record, request wire.Routable, then func())
}

// Ring is what this layer needs of [overlay.Overlay].
type Ring interface {
	InRing() bool
	Alone() bool
	Met() bool
	JoinedAt() time.Duration
	Route(wire.Routable)
	Unpark()
}

// Config is what a peer is as a publisher.
type Config struct {
	Seed, PublicKey [32]byte
	NotAlone        bool // its publishes wait until it has met a member and has a neighbour
}

// The outputs of this layer, for the user.
type (
	// Accepted says that a publication is well-formed and in the stored outbox.
	Accepted struct{ Publication wire.PublicationID }
	// Refused says that a document was not published, and that nothing was sent.
	Refused struct {
		Publication wire.PublicationID
		Problem     job.Problem
	}
	// Receipt ends a publication, possibly one of an earlier run.
	Receipt struct {
		Publication       wire.PublicationID
		Name              string
		Delivered, Stored int
		Alone             bool
		// Trace lists the steps of the matching. It is empty after a restart.
		Trace []match.Visit
	}
	// Arrived says that a notification or a gap has been written to the inbox, at
	// InboxKey(Index) and DocumentKey(Index). From here on both keys are the driver's.
	Arrived struct {
		Index    uint64
		Entry    wire.InboxEntry
		Document []byte // the publisher's bytes; nil for a gap
	}
)

// A Post is one peer's part in delivery.
type Post struct {
	t       *turn.Turn
	matcher Matcher
	records Records
	ring    Ring
	config  Config

	outbox     outbox
	sending    sending
	receiving  receiving
	lastMailed map[correspondents]uint64 // the last sequence number
}

// New starts with the outbox and the sequences of an earlier run, and with its own mail.
func New(t *turn.Turn, matcher Matcher, held Records, peers Ring, config Config, stored turn.Stored) (*Post, error) {
	p := &Post{
		t: t, matcher: matcher, records: held, ring: peers, config: config,
		sending:    sending{streams: map[ring.ID]*outStream{}, cursors: newCursors(t, sentPrefix)},
		receiving:  receiving{streams: map[ring.ID]*inStream{}, cursors: newCursors(t, receivedPrefix)},
		lastMailed: map[correspondents]uint64{},
	}
	err := cmp.Or(
		p.sending.cursors.restore(stored), p.receiving.cursors.restore(stored),
		stored.EachNumbered(outgoingPrefix, p.restoreOutgoing), stored.EachNumbered(commitmentPrefix, p.restoreCommitment),
	)
	for _, mail := range held.At(t.ID()) {
		p.collectMail(mail)
	}
	return p, err
}

// Handle takes an event of the layers below.
func (p *Post) Handle(e turn.Event) {
	switch e := e.(type) {
	case replica.Changed:
		if e.New != nil && e.New.Key == p.t.ID() {
			p.collectMail(e.New)
		}
	case overlay.SaidGoodbye:
		for _, s := range p.sending.streams {
			s.retry.Hurry(p.t.Now(), s.sentBytes)
		}
	}
}

// Tick runs the timers.
func (p *Post) Tick() {
	if len(p.outbox.queue) > 0 {
		p.t.MarkDue()
	}
	p.tickSending()
	p.tickReceiving()
}

// Advance does the work that has become due.
func (p *Post) Advance() {
	p.advanceOutbox()
	p.sendParcels()
}

// Daily keeps a long-lived peer from remembering every stranger.
func (p *Post) Daily() {
	owed := func(id ring.ID) bool { return p.sending.streams[id] != nil }
	p.sending.cursors.forgetIdle(sentCursorDays, owed)
	p.receiving.cursors.forgetIdle(receivedCursorDays, owed)
}

// sortedIDs is how a map by peer is walked.
func sortedIDs[V any](m map[ring.ID]V) []ring.ID {
	if len(m) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(m), ring.ID.Compare)
}
