package history

import (
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// announce tells everybody of the endings among documents that have just been kept here.
func (h *History) announce(documents []wire.Kept) {
	var words []wire.Ending
	for i := range documents {
		if e := newEntry(&documents[i]); e.Label.MayEnd() && new(e.ending()).Valid() {
			// An author with one device knows which of its documents are the first of their keys.
			if e.Certain = e.Certain || h.log.endedBy(&e.Label); e.Certain || documents[i].Envelope.Facts.Author != nil {
				words = append(words, e.ending())
			}
		}
	}
	h.tell(h.t.ID(), words)
}

func (h *History) tell(source ring.ID, words []wire.Ending) {
	notice := &wire.Notice{Arcs: ring.Whole(), Source: source, Endings: words}
	if slices.ContainsFunc(words, func(e wire.Ending) bool { return e.Certain }) {
		notice.EndedMS = max(h.t.WallMS(), h.ring.Rumours().EndedMS+1)
	}
	if len(words) > 0 {
		h.hear(notice)
		h.passOn(notice, notice.Arcs)
	}
}

// OnNotice learns of endings, and passes them on to the rest of the notice's arcs.
func (h *History) OnNotice(m *wire.Notice) {
	if h.hear(m); m.NewDesk {
		h.listing.startOver()
	}
	_, span := h.known()
	// An arc that does not get smaller here would come back for ever.
	h.passOn(m, slices.DeleteFunc(slices.Clone(m.Arcs), func(arc ring.Arc) bool { return arc.First == arc.Last || !span.Contains(arc.Middle()) }))

	// The publisher does not know what the author's other devices have published. Their holders do.
	var confirmed []wire.Ending
	for _, word := range m.Endings {
		if known := h.hints.byTag[word.Brief.Tag]; !word.Certain && (known == nil || !known.Certain) && h.log.endedBy(&word.Label) {
			word.Certain = true
			confirmed = append(confirmed, word)
		}
	}
	h.tell(m.Source, confirmed)
}

func (h *History) hear(m *wire.Notice) {
	h.learn(m.Source, m.Endings)
	if memo := h.t.Memo(); m.EndedMS > memo.EndedMS {
		h.followEndings() // before this notice hides those that were missed
		memo.EndedMS = max(memo.EndedMS, m.EndedMS)
		h.ring.Spread(wire.Rumours{EndedMS: m.EndedMS})
	}
}

func (h *History) passOn(m *wire.Notice, arcs ring.Arcs) {
	peers, span := h.known()
	onward := *m
	onward.Arcs = ring.Points(peers[1:]).Intersect(arcs).Union(arcs.Minus(span))
	if len(onward.Arcs) > 0 {
		h.ring.Route(&onward)
	}
}

// trace returns what this peer knows to end some documents, be it the first of its key or not.
func (h *History) trace(labels []wire.Label) (found []wire.Ending) {
	last, named := map[wire.Handle]*entry{}, map[wire.Tag]bool{}
	add := func(e wire.Ending) {
		if !named[e.Brief.Tag] && len(found) < wire.MaxEndings {
			named[e.Brief.Tag], found = true, append(found, e)
		}
	}
	for i := range labels {
		for _, e := range h.Enders(&labels[i]) {
			add(*e)
		}
		for _, key := range labels[i].Keys {
			last[key] = nil
		}
	}
	for _, e := range h.log.entries {
		for _, key := range e.Label.Keys {
			if other, asked := last[key]; asked && (other == nil || other.Label.OrderUS < e.Label.OrderUS) {
				last[key] = e
			}
		}
	}
	for i := range labels {
		for _, key := range labels[i].Keys {
			if e := last[key]; e != nil && e.Label.Ends(&labels[i]) {
				add(e.ending())
			}
		}
	}
	return found
}
