package history

import (
	"cmp"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A document that ends another may lie on any shelf, match no query, and come
// first. So every peer hears of all of them: from a notice when they are kept, and
// from the logs that it reads after an absence. Such word is short and unsigned, so
// it is only a hint. A document counts as ended once this peer has seen the other.

const (
	hintPrefix   = turn.StatePrefix + "hint/"   // + tag: wire.Ending
	provenPrefix = turn.StatePrefix + "ending/" // + tag: wire.Ending
)

// Learnt is the event of word of a document that may end others.
type Learnt struct {
	Source ring.ID
	Ending *wire.Ending
}

// Enders returns what is known or said to end a document.
func (h *History) Enders(l *wire.Label) (enders []*wire.Ending) {
	for _, e := range slices.Concat(h.proven.of(l), h.unproven(l)) {
		enders = append(enders, &e.Ending)
	}
	return enders
}

func (h *History) unproven(l *wire.Label) []*ending {
	return slices.DeleteFunc(h.hints.of(l), func(e *ending) bool { return h.proven.byTag[e.Brief.Tag] != nil })
}

// State returns the greatest effect on a document that is proven, or 0.
func (h *History) State(l *wire.Label) (state wire.Effect) {
	for _, e := range h.proven.of(l) {
		state = max(state, e.Label.Effect)
	}
	return state
}

// Confirm has word of an ending outlast this run.
func (h *History) Confirm(word *wire.Ending) { h.hints.confirm(word.Brief.Tag) }

// Resolve looks at what is said to end a document, and reports whether it calls then, later, when State is right.
func (h *History) Resolve(l *wire.Label, then func()) (later bool) {
	words := slices.DeleteFunc(h.unproven(l), func(e *ending) bool { return e.Label.Effect <= h.State(l) })
	if len(words) > 0 {
		h.check(words, then)
	}
	return len(words) > 0
}

// check fetches the documents of which there is word, and proves those that are genuine.
func (h *History) check(words []*ending, then func()) {
	if len(words) == 0 {
		then()
		return
	}
	// One at a time, since each may be large.
	h.Fetch(words[0].Brief, &words[0].Shelf, []ring.ID{cmp.Or(words[0].source, h.t.ID())}, func(kept *wire.Kept) {
		if kept != nil && h.genuine(&kept.Envelope) {
			h.prove(&kept.Envelope, kept.StampUS, true)
		} else if h.hints.byTag[words[0].Brief.Tag] == words[0] && kept != nil {
			h.hints.drop(words[0])
		}
		h.check(words[1:], then)
	})
}

func (h *History) genuine(e *wire.Envelope) bool {
	return h.t.Allows(e, false) && h.verifier.Genuine(h.t.Network(), e)
}

// Had takes a genuine document that this peer has got as a subscriber.
func (h *History) Had(envelope *wire.Envelope, stampUS int64) { h.prove(envelope, stampUS, false) }

// prove takes a genuine document, which may be known to end another.
func (h *History) prove(envelope *wire.Envelope, stampUS int64, certain bool) {
	word := newEntry(&wire.Kept{Envelope: *envelope, StampUS: stampUS, Expires: wire.LastDay(&envelope.Facts, stampUS, true)}).ending()
	if word.Certain = word.Certain || certain; !word.Label.MayEnd() || !word.Valid() {
		return
	}
	if e := h.proven.take(word); e != nil {
		h.t.Raise(Learnt{h.t.ID(), &e.Ending})
		h.erasing = h.erasing || word.Proof != nil
		h.t.MarkDue()
	}
}

// learn takes word of endings. That of a withdrawal is the document itself, since holders act on it unasked.
func (h *History) learn(source ring.ID, words []wire.Ending) {
	for _, word := range words {
		switch {
		case h.proven.byTag[word.Brief.Tag] != nil && !word.Certain, !word.Certain && h.subscriber.Wanted() == nil:
		case h.proven.byTag[word.Brief.Tag] != nil:
			h.proven.confirm(word.Brief.Tag)
		case word.Proof != nil:
			if word.Valid() && h.genuine(word.Proof) {
				h.prove(word.Proof, min(word.Brief.StampUS, h.t.WallMS()*1000), true)
			}
		default:
			if e := h.hints.take(word); e != nil {
				e.source = source
				h.t.Raise(Learnt{source, &e.Ending})
			}
		}
	}
}

// erase drops what has been withdrawn.
func (h *History) erase() {
	if h.erasing {
		h.erasing = false
		h.log.remove(func(e *entry) bool { return e.Proof == nil && h.State(&e.Label) == wire.Erase })
	}
}
