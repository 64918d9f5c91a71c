package history

import (
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	maxEndings = 200_000
	// maxUncertain bounds those that are only in memory, in case a document that they end is on its way.
	maxUncertain = 20_000
)

type ending struct {
	wire.Ending
	source ring.ID // who has told of it in this run
	slots  int     // in which it is the greatest
}

type slot struct {
	name   wire.Handle
	effect wire.Effect
}

type reach struct {
	belowUS int64
	by      *ending
}

// endings has, of each key, the document that reaches furthest.
type endings struct {
	t         *turn.Turn
	prefix    string
	byTag     map[wire.Tag]*ending
	bySlot    map[slot]reach
	uncertain []*ending // oldest first
}

func newEndings(t *turn.Turn, prefix string) endings {
	return endings{t: t, prefix: prefix, byTag: map[wire.Tag]*ending{}, bySlot: map[slot]reach{}}
}

func (s *endings) key(tag wire.Tag) string { return turn.NumberKey(s.prefix, uint64(tag)) }

func (s *endings) restore(stored turn.Stored) error {
	return stored.EachNumbered(s.prefix, func(_ uint64, value []byte) error {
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
		s.t.Erase(s.key(e.Brief.Tag))
	}
}

func (s *endings) remember(e *ending) {
	if e.Certain {
		s.t.Save(s.key(e.Brief.Tag), wire.Marshal(&e.Ending))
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

// of returns those that end a document.
func (s *endings) of(l *wire.Label) (enders []*ending) {
	if len(s.byTag) == 0 {
		return nil
	}
	for _, name := range l.Names() {
		for effect := wire.Replace; effect <= wire.Erase; effect++ {
			r := s.bySlot[slot{name, effect}]
			if r.by != nil && l.OrderUS < r.belowUS && r.by.Label.ID != l.ID && !slices.Contains(enders, r.by) {
				enders = append(enders, r.by)
			}
		}
	}
	return enders
}

// confirm has an ending outlast this run, since it has turned out to end something.
func (s *endings) confirm(tag wire.Tag) {
	if e := s.byTag[tag]; e != nil && !e.Certain {
		e.Certain = true
		s.remember(e)
	}
}

// take returns nil for an ending that is known, or that reaches no further than one that is.
func (s *endings) take(word wire.Ending) *ending {
	if s.byTag[word.Brief.Tag] != nil || s.t.Expired(word.Expires) {
		if word.Certain {
			s.confirm(word.Brief.Tag)
		}
		return nil
	}
	e := s.add(word)
	if e != nil {
		s.remember(e)
	}
	return e
}
