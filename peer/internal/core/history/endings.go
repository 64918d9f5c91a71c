package history

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A document that ends another may lie on any shelf, match no query, and come
// first. So every peer learns of all of them: from a notice when they are kept,
// and from the logs that it reads after an absence. Of each key it remembers the last.

const (
	endingPrefix = turn.StatePrefix + "ending/" // + tag: wire.Ending

	maxEndings = 200_000
	// maxUncertain bounds those that are only in memory, in case a document that they end is on its way.
	maxUncertain = 20_000
)

// Learnt is the event of word of a document that may end others.
type Learnt struct {
	Source ring.ID
	Ending *wire.Ending
}

type ending struct {
	wire.Ending
	slots int // in which it is the greatest
}

type slot struct {
	name   wire.Handle
	effect wire.Effect
}

type reach struct {
	belowUS int64
	by      *ending
}

type endings struct {
	t         *turn.Turn
	byTag     map[wire.Tag]*ending
	bySlot    map[slot]reach
	uncertain []*ending // oldest first
}

func endingKey(tag wire.Tag) string { return turn.NumberKey(endingPrefix, uint64(tag)) }

func (s *endings) restore(stored turn.Stored) error {
	return stored.EachNumbered(endingPrefix, func(_ uint64, value []byte) error {
		var e wire.Ending
		err := wire.Unmarshal(value, &e)
		s.add(e)
		return err
	})
}

// add returns nil if another reaches as far.
func (s *endings) add(word wire.Ending) *ending {
	e := &ending{Ending: word}
	for name, belowUS := range e.Label.Reach() {
		at := slot{name, e.Label.Effect}
		old := s.bySlot[at]
		if old.by != nil && old.belowUS >= belowUS {
			continue
		}
		s.bySlot[at] = reach{belowUS, e}
		if e.slots++; old.by != nil {
			e.Certain, e.Expires = e.Certain || old.by != e, max(e.Expires, old.by.Expires)
			if old.by.slots--; old.by.slots == 0 {
				s.drop(old.by)
			}
		}
	}
	if e.slots == 0 {
		return nil
	}
	s.byTag[e.Brief.Tag] = e
	return e
}

func (s *endings) drop(e *ending) {
	for name := range e.Label.Reach() {
		if at := (slot{name, e.Label.Effect}); s.bySlot[at].by == e {
			delete(s.bySlot, at)
		}
	}
	if delete(s.byTag, e.Brief.Tag); e.Certain {
		s.t.Erase(endingKey(e.Brief.Tag))
	}
}

func (s *endings) remember(e *ending) {
	if e.Certain {
		s.t.Save(endingKey(e.Brief.Tag), wire.Marshal(&e.Ending))
	} else if s.uncertain = append(s.uncertain, e); len(s.uncertain) > maxUncertain {
		if oldest := s.uncertain[0]; !oldest.Certain && s.byTag[oldest.Brief.Tag] == oldest {
			s.drop(oldest)
		}
		s.uncertain[0], s.uncertain = nil, s.uncertain[1:]
	}
	if len(s.byTag) > maxEndings {
		byAge := slices.SortedFunc(maps.Values(s.byTag), func(a, b *ending) int { return compareBriefs(a.Brief, b.Brief) })
		for _, old := range byAge[:maxEndings/10] {
			s.drop(old)
		}
	}
}

func (s *endings) forgetOld() {
	for _, e := range s.byTag {
		if s.t.Expired(e.Expires) {
			s.drop(e)
		}
	}
}

// Enders returns what is known to end a document.
func (h *History) Enders(l *wire.Label) (enders []*wire.Ending) {
	if len(h.endings.byTag) == 0 {
		return nil
	}
	for _, name := range l.Names() {
		for effect := wire.Replace; effect <= wire.Erase; effect++ {
			r := h.endings.bySlot[slot{name, effect}]
			if r.by != nil && l.OrderUS < r.belowUS && r.by.Label.ID != l.ID && !slices.Contains(enders, &r.by.Ending) {
				enders = append(enders, &r.by.Ending)
			}
		}
	}
	return enders
}

// State returns the greatest effect on a document that is known, or 0.
func (h *History) State(l *wire.Label) (state wire.Effect) {
	for _, e := range h.Enders(l) {
		state = max(state, e.Label.Effect)
	}
	return state
}

// Confirm has an ending outlast this run, since it has turned out to end something.
func (h *History) Confirm(word *wire.Ending) {
	if e := h.endings.byTag[word.Brief.Tag]; e != nil && !e.Certain {
		e.Certain = true
		h.endings.remember(e)
	}
}

// Had takes a document that this peer has got as a subscriber.
func (h *History) Had(envelope *wire.Envelope, stampUS int64) {
	kept := wire.Kept{Envelope: *envelope, StampUS: stampUS, Expires: wire.LastDay(&envelope.Facts, stampUS, true)}
	if e := newEntry(&kept); e.Label.MayEnd() {
		h.learn(h.t.ID(), []wire.Ending{e.ending()})
	}
}

// learn takes word of endings. Only one that its author has signed makes anything leave the disk.
func (h *History) learn(source ring.ID, words []wire.Ending) {
	erased := false
	for _, word := range words {
		if known := h.endings.byTag[word.Brief.Tag]; known != nil && word.Certain {
			h.Confirm(&known.Ending)
		}
		if h.endings.byTag[word.Brief.Tag] != nil || h.t.Expired(word.Expires) || !word.Certain && h.subscriber.Wanted() == nil {
			continue
		}
		if word.Proof != nil {
			if !word.Valid() || !h.verifier.Genuine(h.t.Network(), word.Proof) {
				continue
			}
			word.Proof = word.Proof.Detached()
			word.Label, word.Brief.Tag, word.Certain = word.Proof.Label(), word.Proof.ID().Tag(), true
		}
		if e := h.endings.add(word); e != nil {
			h.endings.remember(e)
			h.t.Raise(Learnt{source, &e.Ending})
			erased = erased || word.Proof != nil
		}
	}
	if erased {
		h.log.remove(func(e *entry) bool { return e.Proof == nil && h.State(&e.Label) == wire.Erase })
	}
}

// announce tells everybody of the endings among documents that have just been kept here.
func (h *History) announce(documents []wire.Kept) {
	var words []wire.Ending
	for i := range documents {
		if e := newEntry(&documents[i]); e.Label.MayEnd() && new(e.ending()).Valid() {
			e.Certain = e.Certain || h.log.endedBy(&e.Label)
			words = append(words, e.ending())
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
	h.hear(m)
	_, span := h.known()
	// An arc that does not get smaller here would come back for ever.
	h.passOn(m, slices.DeleteFunc(slices.Clone(m.Arcs), func(arc ring.Arc) bool { return arc.First == arc.Last || !span.Contains(arc.Middle()) }))

	// The publisher does not know what the author's other devices have published. Their holders do.
	var confirmed []wire.Ending
	for _, word := range m.Endings {
		if known := h.endings.byTag[word.Brief.Tag]; !word.Certain && (known == nil || !known.Certain) && h.log.endedBy(&word.Label) {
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
