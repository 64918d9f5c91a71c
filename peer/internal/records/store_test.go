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
		if s.Len() != 0 || s.Size() != 0 || len(s.buckets) != 0 {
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
