package ring

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// points favours the places where arithmetic wraps or carries.
var points = rapid.Custom(func(t *rapid.T) ID {
	word := rapid.SampledFrom([]uint64{0, 1, 2, 1 << 63, 1<<63 - 1, 1<<64 - 2, 1<<64 - 1})
	return fromWords(word.Draw(t, "hi"), word.Draw(t, "lo"))
})

var sets = rapid.Custom(func(t *rapid.T) (s Arcs) {
	for range rapid.IntRange(0, 3).Draw(t, "spans") {
		s = s.Union(Span(points.Draw(t, "first"), points.Draw(t, "last")))
	}
	return s
})

func TestArcsAreSetsOfPoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, point := sets.Draw(t, "a"), sets.Draw(t, "b"), points.Draw(t, "point")
		inA, inB := a.Contains(point), b.Contains(point)
		for name, c := range map[string]struct {
			set  Arcs
			want bool
		}{
			"intersection": {a.Intersect(b), inA && inB},
			"union":        {a.Union(b), inA || inB},
			"difference":   {a.Minus(b), inA && !inB},
			"complement":   {a.Complement(), !inA},
		} {
			if !c.set.Valid() || c.set.Contains(point) != c.want {
				t.Fatalf("the %s is %v", name, c.set)
			}
		}
	})
}

func TestPointsHoldsThoseGivenAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		given, other := rapid.SliceOfN(points, 1, 8).Draw(t, "given"), points.Draw(t, "other")
		given = append(given, given[0], given[0].Next())
		set := Points(slices.Clone(given))
		for _, point := range append(given, other) {
			if !set.Valid() || set.Contains(point) != slices.Contains(given, point) {
				t.Fatalf("the set is %v", set)
			}
		}
	})
}

func TestFraction(t *testing.T) {
	if got := Span(ID{0xc0}, ID{0x20}).Fraction(); math.Abs(got-0.375) > 1e-9 {
		t.Errorf("got %v, want 0.375", got)
	}
}

func TestSpanRunsClockwise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, last, point := points.Draw(t, "first"), points.Draw(t, "last"), points.Draw(t, "point")
		want := point.Minus(first).Compare(last.Minus(first)) <= 0
		if span := Span(first, last); !span.Valid() || span.Contains(point) != want {
			t.Fatalf("the span is %v", span)
		}
	})
}

// Claims are cut at midpoints and messages are routed by Nearer, so a point on
// which they disagreed would be a key that nobody serves.
func TestMidpointAgreesWithNearer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, key := points.Draw(t, "a"), points.Draw(t, "b"), points.Draw(t, "key")
		if a == b {
			t.Skip("one peer")
		}
		share := Span(Midpoint(b, a).Next(), Midpoint(a, b))
		for _, key := range []ID{key, Midpoint(a, b), Midpoint(a, b).Next()} {
			if Nearer(key, a, b) == Nearer(key, b, a) || share.Contains(key) != Nearer(key, a, b) {
				t.Fatalf("key %v, share %v", key, share)
			}
		}
	})
}

func TestDigits(t *testing.T) {
	id := ID{0xab, 0xcd, 15: 0x0f}
	if got := id.WithDigit(2, 7); got.String() != "ab7d000000000000000000000000000f" || got.Digit(2) != 7 || SharedDigits(id, got) != 2 {
		t.Errorf("changing digit 2 gave %v", got)
	}
	if got := SharedDigits(id, id.WithDigit(31, 0)); got != 31 {
		t.Errorf("%d digits shared, want 31", got)
	}
	if got := Prefix(id, 3); got.First != (ID{0xab, 0xc0}) || got.Last.Next() != (ID{0xab, 0xd0}) {
		t.Errorf("the prefix abc is %v", got)
	}
}

func TestArcsOutOfOrderAreRefused(t *testing.T) {
	encoded, _ := Arcs{{ID{5}, ID{6}}, {ID{1}, ID{2}}}.MarshalMsg(nil)
	if _, err := new(Arcs).UnmarshalMsg(encoded); err == nil {
		t.Error("they were accepted")
	}
}
