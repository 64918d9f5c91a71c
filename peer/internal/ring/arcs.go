package ring

import "slices"

// An Arc is the points from First to Last, both included. It never passes zero:
// a stretch of the ring that does is two arcs.
type Arc struct{ First, Last ID }

// Contains reports whether the point is on the arc.
func (a Arc) Contains(point ID) bool {
	return a.First.Compare(point) <= 0 && point.Compare(a.Last) <= 0
}

// Middle returns the point halfway along the arc.
func (a Arc) Middle() ID { return Midpoint(a.First, a.Last) }

// Arcs is a set of points, as arcs in ascending order that do not touch.
// Its methods never change their operands.
type Arcs []Arc

var lastPoint = ID{}.Prev()

// Whole returns the entire ring.
func Whole() Arcs { return Arcs{{Last: lastPoint}} }

// Span returns the points from first clockwise to last, both included.
func Span(first, last ID) Arcs {
	switch {
	case first.Compare(last) <= 0:
		return Arcs{{first, last}}
	case first == last.Next():
		return Whole()
	}
	return Arcs{{Last: last}, {first, lastPoint}}
}

// Points returns the set of some points, which it sorts.
func Points(points []ID) (s Arcs) {
	slices.SortFunc(points, ID.Compare)
	for _, point := range slices.Compact(points) {
		if last := len(s) - 1; last >= 0 && s[last].Last.Next() == point {
			s[last].Last = point
		} else {
			s = append(s, Arc{point, point})
		}
	}
	return s
}

// Prefix returns the points that share their first digits with id.
func Prefix(id ID, digits int) Arc {
	arc := Arc{id, id}
	for i := digits; i < Digits; i++ {
		arc = Arc{arc.First.WithDigit(i, 0), arc.Last.WithDigit(i, 0xf)}
	}
	return arc
}

// Valid reports whether arcs that came from outside have the form of an Arcs.
func (s Arcs) Valid() bool {
	for i, arc := range s {
		if arc.First.Compare(arc.Last) > 0 {
			return false
		}
		if i > 0 && (arc.First.Compare(s[i-1].Last) <= 0 || arc.First == s[i-1].Last.Next()) {
			return false
		}
	}
	return true
}

// Contains reports whether the point is in the set.
func (s Arcs) Contains(point ID) bool {
	for _, arc := range s {
		if arc.Contains(point) {
			return true
		}
	}
	return false
}

// Fraction returns how much of the ring the set covers, from 0 to 1.
func (s Arcs) Fraction() (fraction float64) {
	for _, arc := range s {
		length, _ := arc.Last.Minus(arc.First).words()
		fraction += float64(length) / (1 << 64)
	}
	return fraction
}

// Overlaps reports whether the sets share a point.
func (s Arcs) Overlaps(t Arcs) bool { return len(s.Intersect(t)) > 0 }

// Equal reports whether the sets have the same points.
func (s Arcs) Equal(t Arcs) bool { return slices.Equal(s, t) }

// Intersect returns the points that are in both sets.
func (s Arcs) Intersect(t Arcs) (both Arcs) {
	for len(s) > 0 && len(t) > 0 {
		if s[0].Last.Compare(t[0].Last) > 0 {
			s, t = t, s
		}
		arc := s[0] // the one that ends first
		if t[0].First.Compare(arc.First) > 0 {
			arc.First = t[0].First
		}
		if arc.First.Compare(arc.Last) <= 0 {
			both = append(both, arc)
		}
		s = s[1:]
	}
	return both
}

// Complement returns the points that are not in the set.
func (s Arcs) Complement() (rest Arcs) {
	var from ID
	for _, arc := range s {
		if arc.First != from {
			rest = append(rest, Arc{from, arc.First.Prev()})
		}
		if arc.Last == lastPoint {
			return rest
		}
		from = arc.Last.Next()
	}
	return append(rest, Arc{from, lastPoint})
}

// Minus returns the points of s that are not in t.
func (s Arcs) Minus(t Arcs) Arcs { return s.Intersect(t.Complement()) }

// Union returns the points that are in either set.
func (s Arcs) Union(t Arcs) Arcs { return s.Complement().Minus(t).Complement() }
