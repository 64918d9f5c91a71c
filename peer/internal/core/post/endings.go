package post

import (
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/history"
	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Whatever ends a document in the inbox goes there too. Its publisher may know
// to send it. If not, history tells of it, and this peer goes and gets it.

// pursuitRest is the pause before a document that could not be had is asked for again.
const pursuitRest = 30 * time.Second

type pursuit struct {
	due     map[wire.Tag]ring.ID // documents in the inbox that may have been ended, and who has said so
	resting map[wire.Tag]ring.ID // those whose enders were asked for
	retryAt time.Duration
}

// An ender is a document that is fetched for what it ends.
type ender struct {
	*wire.Ending
	source ring.ID
}

func (p *Post) onLearnt(e history.Learnt) {
	for _, taken := range p.ledger.endedBy(&e.Ending.Label) {
		p.pursuit.due[taken.Publication.Tag()] = e.Source
		p.t.MarkDue()
	}
}

func (p *Post) tickPursuit() {
	if s := &p.pursuit; len(s.resting) > 0 && p.t.Now() >= s.retryAt && len(p.backlog.queue) == 0 {
		maps.Copy(s.resting, s.due)
		s.due, s.resting = s.resting, map[wire.Tag]ring.ID{}
	}
	if len(p.pursuit.due) > 0 {
		p.t.MarkDue()
	}
}

// advancePursuit waits until the logs are read, since only the last of a key's documents is worth having.
func (p *Post) advancePursuit() {
	s := &p.pursuit
	if len(s.due) == 0 || !p.ring.InRing() || p.history.Looking() {
		return
	}
	for _, tag := range slices.Sorted(maps.Keys(s.due)) {
		shown := p.ledger.byTag[tag].Shown
		if shown == nil || len(shown.Subscriptions) == 0 {
			continue
		}
		for _, e := range p.history.Enders(&shown.Label) {
			if e.Label.Effect > shown.Ended && p.ledger.byTag[e.Brief.Tag].Shown == nil {
				p.history.Confirm(e)
				w := p.expect(e.Brief)
				if w.ender = (&ender{e, s.due[tag]}); e.Proof != nil && w.envelope == nil && !w.fetching {
					w.envelope = e.Proof
					p.backlog.count(w, +1)
				}
				s.resting[tag], s.retryAt = s.due[tag], p.t.Now()+pursuitRest
			}
		}
	}
	clear(s.due)
}

// end notes in an entry which documents of the inbox it ends, and reports whether any of them had a subscription.
func (p *Post) end(label *wire.Label, entry *wire.InboxEntry, opened *match.Opened) (followed bool) {
	for _, taken := range p.ledger.endedBy(label) {
		shown := taken.Shown
		referenced := slices.ContainsFunc(shown.Label.Names(), func(name wire.Handle) bool { return slices.Contains(label.References, name) })
		if id := taken.Publication.Hash(); (shown.Ended == 0 || referenced) && !slices.Contains(entry.Replaces, id) {
			entry.Replaces = append(entry.Replaces, id)
		}
		if shown.Ended == 0 || referenced {
			p.matcher.Inherit(opened, shown.Subscriptions)
			followed = followed || len(shown.Subscriptions) > 0
		}
		if shown.Ended < label.Effect {
			entry.Effect, entry.Ends, shown.Ended = label.Effect, append(entry.Ends, shown.Indexes...), label.Effect
			p.ledger.save(taken)
		}
	}
	return followed
}
