package records

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

var copies = rapid.Custom(func(t *rapid.T) wire.Record {
	r := wire.Record{
		Key:     ring.ID{rapid.ByteMax(2).Draw(t, "key")},
		ID:      ring.ID{rapid.ByteMax(2).Draw(t, "id")},
		Kind:    wire.Tombstone,
		Expires: wire.Day(rapid.IntRange(1, 3).Draw(t, "expires")),
	}
	if rapid.Bool().Draw(t, "live") {
		r.Kind, r.Value = wire.TransitionRecord, []byte("/a")
		if rapid.Bool().Draw(t, "proven") {
			r.Proof = new(wire.Proof)
		}
	}
	return r
})

func merged(all []wire.Record) (s *Store, result []wire.Record) {
	s = new(Store)
	for _, r := range all {
		s.Merge(r)
	}
	for held := range s.In(ring.Whole()) {
		result = append(result, held.Record)
	}
	return s, result
}

func TestCopiesMergeInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOf(copies).Draw(t, "copies")
		s, want := merged(all)
		if _, got := merged(rapid.Permutation(slices.Concat(all, all)).Draw(t, "again")); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for _, r := range all {
			held := s.Get(r.Key, r.ID)
			if held.Expires < r.Expires || r.Kind == wire.Tombstone && held.Kind != wire.Tombstone {
				t.Fatalf("%v lost to %v", r, held.Record)
			}
			if s.Merge(r) != nil {
				t.Fatalf("merging %v again changed the store", r)
			}
		}
		for _, r := range want {
			s.Delete(r.Key, r.ID)
		}
		if s.Len() != 0 || s.Size() != 0 {
			t.Fatalf("an empty store is %+v", s)
		}
	})
}

func TestMalformedValuesAreIgnored(t *testing.T) {
	for _, kind := range []wire.RecordKind{wire.SubscriptionRecord, wire.MailRecord} {
		if s, _ := merged([]wire.Record{{Kind: kind, Value: []byte("junk")}}); s.Len() != 0 {
			t.Errorf("junk of kind %d was stored", kind)
		}
	}
}

func TestComparisonEndsWithTheUnionOnBothSides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var asker, other, union Store
		add := func(r wire.Record, stores ...*Store) {
			for _, s := range append(stores, &union) {
				s.Merge(r)
			}
		}
		keys, sides := rapid.IntRange(1, 256).Draw(t, "keys"), [][]*Store{{&asker, &other}, {&asker}, {&other}}
		for side, stores := range sides {
			for i := range rapid.SampledFrom([]int{0, 1, 100, 1000}).Draw(t, "count") {
				add(wire.Record{Key: ring.ID{byte(i % keys)}, ID: ring.Hash([]byte{byte(side), byte(i), byte(i >> 8)}), Expires: 1}, stores...)
			}
			for _, r := range rapid.SliceOf(copies).Draw(t, "versions") {
				add(r, stores...)
			}
		}
		page := rapid.IntRange(500, 50_000).Draw(t, "page")
		for open := ([]wire.Summary{asker.Sketch(wire.StretchOf(ring.Whole()[0]))}); len(open) > 0; {
			first := max(0, len(open)-wire.MaxSummaries)
			answer := other.Answer(open[first:], page)
			first += int(answer.Skipped)
			for _, r := range slices.Concat(asker.Lacking(open[first:], answer), answer.Records) {
				add(r, &asker, &other)
			}
			open = append(open[:first], asker.Pursue(answer)...)
		}
		for held := range union.In(ring.Whole()) {
			if !asker.Has(&held.Record) {
				t.Fatalf("the asker lacks %v", held.Record)
			}
			if !other.Has(&held.Record) {
				t.Fatalf("the other lacks %v", held.Record)
			}
		}
	})
}

func TestChangesDoNotCancelOutInASummary(t *testing.T) {
	summary := func(a, b wire.Day) wire.Summary {
		s, _ := merged([]wire.Record{{ID: ring.ID{1}, Expires: a}, {ID: ring.ID{2}, Expires: b}})
		return s.Summarise(wire.StretchOf(ring.Whole()[0]))
	}
	if one := summary(1, 2); one.Matches(summary(2, 1)) {
		t.Error("two stores that differ look alike")
	}
}
