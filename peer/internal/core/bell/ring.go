package bell

import (
	"cmp"
	"slices"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// maxWaiting bounds the mail that has yet to be read. The rest is in the inbox all the same.
	maxWaiting = 65536
	// maxQueries is how many of a subscriber's may choose the item that is read. With more, it is the first.
	maxQueries = 64
)

// Rung is the output that asks for a document to be pushed.
type Rung struct {
	Subscriber   ring.ID
	Subscription []byte
	Entry        wire.InboxEntry
}

// ringing reads one piece of mail at a time.
type ringing struct {
	arrived []*records.Held
	batch   []*records.Held // in the order of publication
	queries map[ring.ID][]wire.Query
	busy    bool
}

// Handle takes an event of the layers below.
func (b *Bell) Handle(e turn.Event) {
	changed, ok := e.(replica.Changed)
	if ok && changed.Old == nil && changed.New.Pointer != nil && b.enrolled[changed.New.Key] != nil && len(b.ringing.arrived) < maxWaiting {
		b.ringing.arrived = append(b.ringing.arrived, changed.New)
		b.t.MarkDue()
	}
}

// Advance does the work that has become due.
func (b *Bell) Advance() {
	r := &b.ringing
	if r.busy || !b.ring.InRing() {
		return
	}
	if len(r.batch) == 0 && len(r.arrived) > 0 {
		r.batch, r.arrived, r.queries = r.arrived, nil, b.enrolledQueries()
		sorting.Stable(r.batch, func(a, b *records.Held) int { return cmp.Compare(a.Pointer.StampUS, b.Pointer.StampUS) })
	}
	if len(r.batch) == 0 {
		return
	}
	mail := r.batch[0]
	r.batch, r.busy = r.batch[1:], true
	done := func() {
		r.busy = false
		b.t.MarkDue()
	}
	pointer := mail.Pointer
	b.history.Fetch(wire.Brief{Tag: pointer.Publication.Tag(), StampUS: pointer.StampUS, Size: pointer.Size}, &pointer.Shelf, nil, func(kept *wire.Kept) {
		if kept == nil {
			done()
			return
		}
		b.t.Run(job.Job{Kind: job.Open, Envelope: kept.Envelope, Queries: r.queries[mail.Key]}, func(result job.Result) {
			b.ringFor(mail, kept, result)
			done()
		})
	})
}

func (b *Bell) enrolledQueries() map[ring.ID][]wire.Query {
	queries := map[ring.ID][]wire.Query{}
	for held := range b.records.All() {
		if s := held.Subscription; s != nil && b.enrolled[s.Subscriber] != nil && len(queries[s.Subscriber]) <= maxQueries {
			if !slices.ContainsFunc(queries[s.Subscriber], func(q wire.Query) bool { return q.Key() == s.Query.Key() }) {
				queries[s.Subscriber] = append(queries[s.Subscriber], s.Query)
			}
		}
	}
	for subscriber, own := range queries {
		if len(own) > maxQueries {
			delete(queries, subscriber)
		}
	}
	return queries
}

// ringFor keeps quiet about what the subscriber has taken meanwhile, and what is no longer true.
func (b *Bell) ringFor(mail *records.Held, kept *wire.Kept, result job.Result) {
	enrolment, now := b.enrolled[mail.Key], b.records.Get(mail.Key, mail.ID)
	if enrolment == nil || now == nil || now.Pointer == nil || b.config.Role(enrolment.Author) == wire.Removed ||
		result.Reading == nil || !b.t.Allows(&kept.Envelope, false) {
		return
	}
	state := b.history.State(new(kept.Envelope.Label()))
	entry := wire.NewInboxEntry(&kept.Envelope, state)
	entry.Size, entry.Reading, entry.Replaces = len(result.Document), result.Reading, kept.Replaces
	if state == 0 && (entry.State != 0 || wire.InForce(0, entry.ExpiresMS, b.t.WallMS())) {
		b.t.Emit(Rung{mail.Key, enrolment.Subscription, entry})
	}
}
