package history

import (
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// browseTries is how often a page is asked for.
const browseTries = 3

// browse asks a peer for a page of its log. It calls then with nil if that peer seems absent.
func (h *History) browse(m wire.Browse, then func(*wire.Browsed)) {
	m.From, m.Ticket = h.t.ID(), h.t.NewNumber()
	h.requests.start(m.Ticket, &request{send: func() { h.ring.Route(&m) }, bytes: m.Msgsize(), tries: browseTries, answer: func(answer wire.Message) {
		if page, ok := answer.(*wire.Browsed); ok && page.From == m.To {
			then(page)
		} else {
			then(nil)
		}
	}})
}

// OnBrowse sends a page of the log. Queries are tried here, so that only hits travel.
func (h *History) OnBrowse(m *wire.Browse) {
	answer, ok := h.serve(m.From, m.Ticket)
	if !ok {
		return
	}
	page := &wire.Browsed{From: h.t.ID(), To: m.From, Ticket: m.Ticket, Mark: m.After}
	if m.To != h.t.ID() {
		answer(page)
		return
	}
	suits := func(e *entry) bool { return e.StampUS >= m.SinceUS && m.Arcs.Contains(e.Shelf) }
	size := 0
	for _, e := range newestThatFit(h.log.after(m.After), m.Room, suits) {
		if suits(e) {
			size += int(e.Size)
			if page.More = len(page.Briefs) == wire.MaxBatch || len(m.Queries) > 0 && len(page.Briefs) > 0 && size > batchBytes; page.More {
				break
			}
			page.Briefs = append(page.Briefs, wire.Brief{Tag: e.Tag, StampUS: e.StampUS, Size: e.Size})
		}
		page.Mark = e.mark()
	}
	if len(m.Queries) == 0 {
		answer(page)
		return
	}
	h.sift(page, m.Queries, func() { answer(page) })
}

func newestThatFit(entries []*entry, room int64, suits func(*entry) bool) []*entry {
	for i := len(entries) - 1; room > 0 && i >= 0; i-- {
		if suits(entries[i]) {
			if room -= entries[i].bytes(); room <= 0 {
				return entries[i+1:]
			}
		}
	}
	return entries
}

// sift takes off a page the documents that no query can match, one job at a
// time. What cannot be read or decided here stays, for the subscriber to judge.
func (h *History) sift(page *wire.Browsed, queries []wire.Query, then func()) {
	tags := make([]wire.Tag, len(page.Briefs))
	for i, brief := range page.Briefs {
		tags[i] = brief.Tag
	}
	var next func([]wire.Kept)
	next = func(documents []wire.Kept) {
		if len(documents) == 0 {
			then()
			return
		}
		envelope := documents[0].Envelope
		h.t.Run(job.Job{Kind: job.Decide, Envelope: wire.Envelope{Body: envelope.Body}, Queries: queries}, func(result job.Result) {
			if tag := envelope.ID().Tag(); result.Problem == nil && len(result.Matched)+len(result.OverBudget) == 0 {
				page.Briefs = slices.DeleteFunc(page.Briefs, func(brief wire.Brief) bool { return brief.Tag == tag })
			}
			next(documents[1:])
		})
	}
	h.log.load(tags, next)
}
