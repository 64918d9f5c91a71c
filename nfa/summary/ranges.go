package summary

import (
	"cmp"
	"slices"

	"example.com/pathcast/nfa/internal/syntax"
)

// A scale is a way to read a value as a number.
type scale uint32

const (
	numbers scale = iota // as number() does
	dates                // as seconds() does
)

// A series is the values under one label on one scale, which is its lowest bit.
type series uint32

func (l label) on(s scale) series { return series(l>>32)&^1 | series(s) | 2 }

// others is the series of the labels that came when there was no room for more. No label has it.
func others(s scale) series { return series(s) }

func (s series) scale() scale { return scale(s & 1) }

type measure struct {
	series series
	value  float64 // not NaN
}

type span struct {
	series      series
	least, most float64
}

// ranges are in the order of their series.
type ranges []span

const maxRanges = 150 // besides those of others

func (r ranges) find(s series) (int, bool) {
	return slices.BinarySearchFunc(r, s, func(x span, s series) int { return cmp.Compare(x.series, s) })
}

func (r ranges) place(s series) (actual series, i int, found bool) {
	if i, found = r.find(s); !found && len(r) >= maxRanges {
		s = others(s.scale())
		i, found = r.find(s)
	}
	return s, i, found
}

func (r *ranges) add(m measure) {
	s, i, found := r.place(m.series)
	if !found {
		*r = slices.Insert(*r, i, span{s, m.value, m.value})
	}
	x := &(*r)[i]
	x.least, x.most = min(x.least, m.value), max(x.most, m.value)
}

// A bound needs a value v for which "v op limit" is true.
type bound struct {
	labels []label // any, if nil
	scale  scale
	op     syntax.Op // not NotEqual
	limit  float64
}

func (b bound) isMetBy(d description) bool {
	spans := d.spans()
	if b.labels == nil {
		return slices.ContainsFunc(spans, func(x span) bool { return x.series.scale() == b.scale && x.reaches(b.op, b.limit) })
	}
	return slices.ContainsFunc(b.labels, func(l label) bool {
		_, i, found := spans.place(l.on(b.scale))
		return found && spans[i].reaches(b.op, b.limit)
	})
}

// reaches reports whether "v op limit" may be true of a value v in the span.
func (x span) reaches(op syntax.Op, limit float64) bool {
	switch op {
	case syntax.Less:
		return x.least < limit
	case syntax.LessOrEqual:
		return x.least <= limit
	case syntax.Greater:
		return x.most > limit
	case syntax.GreaterOrEqual:
		return x.most >= limit
	case syntax.Equal:
		return x.least <= limit && limit <= x.most
	default:
		return x.least != limit || x.most != limit
	}
}
