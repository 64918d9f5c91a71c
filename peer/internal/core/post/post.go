// Package post gets each document to each of its subscribers, once and in its
// publisher's order. It is the publisher's outbox, and the subscriber's two ways in:
// straight from the publisher, or by mail and from history.
package post

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Matcher is what this layer needs of [match.Matcher].
type Matcher interface {
	Match(document *wire.Outgoing, then func(match.Result))
	Open(envelope wire.Envelope, how match.Opening, then func(match.Opened))
	Inherit(opened *match.Opened, subscriptions []uint64)
	Subscribed() bool
	Subscription(match.SubscriptionID) (match.Subscription, bool)
	Wanted() *match.Wanted
}

// Records is what this layer needs of [replica.Replica].
type Records interface {
	Answers(key ring.ID) bool
	Oversees(id ring.ID) bool
	All() iter.Seq[*records.Held]
	Discard(*records.Held)
	Inheriting() bool
	Put(copies []wire.Record, then func())
}

// History is the layer below, as [history.History] describes it.
type History interface {
	Keep(documents []wire.Kept, then func(disks []uint8))
	Fetch(wanted wire.Brief, shelf *ring.ID, sources []ring.ID, then func(*wire.Kept))
	CatchUp()
	CatchUpAgain()
	Looking() bool
	Examined(source ring.ID, all bool)
	Had(envelope *wire.Envelope, stampUS int64)
	State(*wire.Label) wire.Effect
	Enders(*wire.Label) []*wire.Ending
	Confirm(*wire.Ending)
	Resolve(l *wire.Label, then func()) (later bool)
}

// Ring is what this layer needs of [overlay.Overlay].
type Ring interface {
	InRing() bool
	Alone() bool
	Met() bool
	JoinedAt() time.Duration
	Route(wire.Routable)
	Passing(func(wire.Routable) bool) bool
}

// Config is what a peer is as a publisher.
type Config struct {
	Seed, PublicKey [32]byte
	Sealer          *job.Sealer
	NotAlone        bool // its publishes wait until it has met a member and has a neighbour
	MaxMail         int  // pieces held for others; 0 for the usual limit
}

// The outputs of this layer, for the user.
type (
	// Accepted says that a publication is well-formed and in the stored outbox.
	Accepted struct {
		Publication wire.PublicationID
		Mended      []string
	}
	// Refused says that a document was not published, and that nothing was sent.
	Refused struct {
		Publication wire.PublicationID
		Problem     job.Problem
	}
	// Receipt ends a publication, possibly one of an earlier run.
	Receipt struct {
		Publication wire.PublicationID
		Name        string
		// Of the Matched subscribers, Delivered have the document. The rest are absent,
		// and count as Stored if any disk has it. Kept counts those disks.
		Matched, Delivered, Stored, Kept int
		Alone                            bool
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
	history History
	matcher Matcher
	records Records
	ring    Ring
	config  Config

	outbox    outbox
	sending   sending
	receiving receiving
	backlog   backlog
	ledger    ledger
	audiences audiences
	pursuit   pursuit
	replay    *replay
	heldMail  int
}

// New starts with the outbox and the sequences of an earlier run, and with its own mail.
func New(t *turn.Turn, kept History, matcher Matcher, held Records, peers Ring, config Config, stored turn.Stored) (*Post, error) {
	config.MaxMail = cmp.Or(config.MaxMail, maxHeldMail)
	p := &Post{
		t: t, history: kept, matcher: matcher, records: held, ring: peers, config: config,
		sending:   sending{streams: map[ring.ID]*outStream{}, slowUntil: map[ring.ID]time.Duration{}, cursors: newCursors(t, sentPrefix)},
		receiving: receiving{streams: map[ring.ID]*inStream{}},
		backlog:   backlog{byTag: map[wire.Tag]*waiting{}},
		ledger:    ledger{newCursors(t, receivedPrefix), map[wire.Tag]wire.Taken{}, map[wire.Handle][]wire.Tag{}},
		audiences: audiences{t, map[wire.Handle]*wire.Audience{}},
		pursuit:   pursuit{due: map[wire.Tag]ring.ID{}, resting: map[wire.Tag]ring.ID{}},
	}
	err := cmp.Or(
		p.sending.cursors.restore(stored), p.ledger.restore(stored), p.audiences.restore(stored),
		stored.EachNumbered(outgoingPrefix, p.restoreOutgoing), stored.EachNumbered(commitmentPrefix, p.restoreCommitment),
	)
	for tag, taken := range p.ledger.byTag {
		if taken.Shown != nil && len(kept.Enders(&taken.Shown.Label)) > 0 {
			p.pursuit.due[tag] = t.ID()
		}
	}
	for record := range held.All() {
		p.onChanged(replica.Changed{New: record})
	}
	return p, err
}

// Handle takes an event of the layers below.
func (p *Post) Handle(e turn.Event) {
	switch e := e.(type) {
	case replica.Changed:
		p.onChanged(e)
	case history.Found:
		p.onFound(e)
	case history.Learnt:
		p.onLearnt(e)
	case match.Backdated:
		p.startReplay(e.Subscription)
	case overlay.Rejoined:
		p.backlog.since = p.t.Now()
	case overlay.SaidGoodbye:
		for _, s := range p.sending.streams {
			s.retry.Hurry(p.t.Now(), s.sentBytes)
		}
	}
}

// Tick runs the timers.
func (p *Post) Tick() {
	if len(p.outbox.queue)+len(p.backlog.queue) > 0 || p.replay != nil {
		p.t.MarkDue()
	}
	p.tickSending()
	p.tickReceiving()
	p.tickPursuit()
	p.trimMail()
}

// Advance does the work that has become due.
func (p *Post) Advance() {
	p.sendAcknowledgements()
	p.advanceOutbox()
	p.sendParcels()
	p.advanceKeeping()
	p.giveReceipts()
	p.advancePursuit()
	p.advanceBacklog()
}

// Daily keeps a long-lived peer from remembering every stranger and every document.
func (p *Post) Daily() {
	owed := func(id ring.ID) bool { return p.sending.streams[id] != nil }
	p.sending.cursors.forgetIdle(sentCursorDays, owed)
	p.ledger.forget(func(taken *wire.Taken) bool {
		return taken.AtMS <= p.t.SureMS()-takenDays*turn.DayMS && p.t.Expired(taken.Until)
	})
	p.audiences.forget(func(a *wire.Audience) bool { return p.t.Expired(a.Until) })
	p.ledger.forgetIdle(receivedCursorDays, owed)
}

// sortedIDs is how a map by peer is walked.
func sortedIDs[V any](m map[ring.ID]V) []ring.ID {
	if len(m) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(m), ring.ID.Compare)
}
