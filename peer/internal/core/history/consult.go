package history

import (
	"slices"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// consult finds out which of the ring's members must be put a Search or a Trace. It calls each with the
// advice for each section. Where there is no directory, or a desk does not answer, that is to ask them all.
func (h *History) consult(members []ring.ID, m wire.Question, each func(advice *wire.Reply), then func()) {
	var sections [16][]ring.ID
	for _, id := range members {
		sections[id.Digit(0)] = append(sections[id.Digit(0)], id)
	}
	crowded := func(section []ring.ID) bool { return len(section) > wire.MaxSection }
	if len(members) <= h.config.DirectoryAt || slices.ContainsFunc(sections[:], crowded) {
		each(&wire.Reply{Peers: members})
		then()
		return
	}
	owing := len(members)
	for _, section := range sections {
		if len(section) == 0 {
			continue
		}
		m.To, m.Among = deskKey(section[0]), section
		h.ask(m, func(advice *wire.Reply) {
			if advice == nil {
				advice = &wire.Reply{Peers: section}
			}
			each(advice)
			if owing -= len(section); owing == 0 {
				then()
			}
		})
	}
}

// advise is a desk's answer to consult.
func (h *History) advise(m *wire.Question, advice *wire.Reply, send func()) {
	d, sinceUS := h.followDesk(), int64(0)
	h.wakeDesk()
	if m.Search != nil {
		sinceUS = m.Search.SinceUS
	}
	var known []ring.ID
	var stocks []stock
	var cards []*card
	wanted := map[*card]bool{}
	for _, id := range m.Among {
		// Word of endings goes to everybody, and may have outlasted their documents. This peer stands for its section.
		if d == nil || !d.stocks[id].whole() || m.Trace != nil && id == h.t.ID() {
			advice.Peers = append(advice.Peers, id)
			continue
		}
		known, stocks = append(known, id), append(stocks, *d.stocks[id])
		for _, c := range d.stocks[id].cards {
			if _, met := wanted[c]; !met && c.StampUS >= sinceUS {
				wanted[c], cards = false, append(cards, c)
			}
		}
	}
	h.choose(cards, m, nil, func(chosen []*card) {
		for _, c := range chosen {
			if wanted[c] = true; len(chosen) <= wire.MaxBatch {
				advice.Briefs = append(advice.Briefs, c.Brief)
			}
		}
		for i, s := range stocks {
			if slices.ContainsFunc(s.cards, func(c *card) bool { return wanted[c] }) {
				advice.Holders = append(advice.Holders, known[i])
			} else {
				advice.Span = advice.Span.Union(covered(s.coverage, sinceUS))
			}
		}
		advice.Span = advice.Span[:min(len(advice.Span), wire.MaxArcs)]
		send()
	})
}

// choose adds the cards that may hold an answer to those that are chosen.
func (h *History) choose(cards []*card, m *wire.Question, chosen []*card, then func([]*card)) {
	switch {
	case m.Trace != nil:
		then(slices.DeleteFunc(cards, func(c *card) bool {
			return c.filled && (c.label == nil || !slices.ContainsFunc(m.Trace.Labels, func(l wire.Label) bool { return c.label.Ends(&l) }))
		}))
	case m.Search == nil || len(m.Search.Queries) == 0 || len(cards) == 0:
		then(append(chosen, cards...))
	default:
		j := job.Job{Kind: job.Choose, Queries: m.Search.Queries}
		for size := 0; len(j.Summaries) < len(cards) && size < batchBytes; {
			c := cards[len(j.Summaries)]
			j.Summaries, size = append(j.Summaries, c.facts), size+c.bytes()
		}
		h.t.Run(j, func(result job.Result) {
			for _, i := range result.Matched {
				chosen = append(chosen, cards[i])
			}
			h.choose(cards[len(j.Summaries):], m, chosen, then)
		})
	}
}
