package history

import (
	"time"

	"example.com/pathcast/nfa/summary"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// In a large ring a search should not go to everybody. So the ring has a directory,
// in 16 sections by the first digit of a member's id. Each member lists its log at
// its section's desk (desk.go), and a search asks the desks whom it can skip (consult.go).
//
// A desk speaks only for a member whose whole list it has, so all that is lost
// with a desk is the saving. What must not happen is that it takes an old list for a whole
// one. So a member lists a document before it lets a receipt be given for it,
// and lists itself again whenever it may have been in another ring.

// relistInterval keeps an idle member known to its desk.
const relistInterval = 10 * time.Minute

type listing struct {
	position uint64 // up to which the desk has the log
	dueAt    time.Duration
	failures int
	busy     bool
	waiting  []func()
}

// deskKey returns the key whose nearest peer keeps the desk for a member. That peer is in the same section.
func deskKey(member ring.ID) ring.ID { return ring.Prefix(member, 1).Middle() }

// inDirectory stays true in a ring that has shrunk, since others may still take it for large.
func (h *History) inDirectory() bool {
	return !h.small() && (h.t.Memo().Listed || h.size() > float64(h.config.DirectoryAt))
}

// lists is false for a keeper, which is always asked.
func (h *History) lists() bool { return !h.config.Keeper && h.inDirectory() }

func (l *listing) dueBy(at time.Duration) { l.dueAt = min(l.dueAt, at) }

// startOver also rids the desk of what has left the log.
func (l *listing) startOver() { l.position, l.dueAt, l.failures = 0, 0, 0 }

// whenListed calls then once the desk no longer speaks for this peer without all that is on its disk, or has not answered.
func (h *History) whenListed(then func()) {
	if !h.lists() {
		then()
		return
	}
	h.listing.waiting = append(h.listing.waiting, then)
	h.t.MarkDue()
}

func (h *History) advanceListing() {
	l := &h.listing
	if l.busy {
		return
	}
	waiting := l.waiting
	release := func() {
		for _, then := range waiting {
			then()
		}
	}
	l.waiting = nil
	entries, due := h.log.from(l.position+1), h.t.Now() >= l.dueAt
	if hasNews := len(entries) > 0 && (l.failures == 0 || len(waiting) > 0); !due && !hasNews || !h.lists() {
		release()
		return
	}
	if memo := h.t.Memo(); !memo.Listed {
		memo.Listed = true
		h.t.SaveMemo()
	}
	page := &wire.List{After: l.position, Last: l.position, More: len(entries) > wire.MaxBatch}
	for _, e := range entries[:min(len(entries), wire.MaxBatch)] {
		page.Briefs, page.Last = append(page.Briefs, e.brief()), e.position
	}
	if due || l.failures > 0 {
		page.Coverage, l.dueAt = new(h.coverage), h.t.Now()+relistInterval
	}
	l.busy = true
	h.askUpTo(1, wire.Question{To: deskKey(h.t.ID()), List: page}, func(reply *wire.Reply) {
		switch l.busy = false; {
		case reply == nil || reply.Mark == nil:
			l.dueBy(h.t.Now() + roundRest<<min(l.failures, 8))
			l.failures++
		case reply.Mark.Position != page.Last:
			l.startOver()
		case l.position == page.After:
			l.position, l.failures = page.Last, 0
		}
		release()
	})
}

// describe gives a desk the cards of some documents.
func (h *History) describe(tags []wire.Tag, reply *wire.Reply, send func()) {
	h.examine(firstBatch(h.log.find(tags)), job.Job{Kind: job.Describe}, func(read []*entry, result job.Result) {
		for i, card := range result.Cards {
			if read[i].ListedMS < 0 {
				card = summary.BareCard()
			}
			reply.Briefs, reply.Cards = append(reply.Briefs, read[i].brief()), append(reply.Cards, card)
			if read[i].Label.MayEnd() {
				reply.Endings = append(reply.Endings, read[i].ending())
			}
		}
		send()
	})
}
