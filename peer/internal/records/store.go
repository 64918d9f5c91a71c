// Package records is the store of what a peer holds for others. Copies of a
// record merge to the same result in any order, so replicas need no agreement
// beyond having seen the same writes.
package records

import (
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Held is a record with its value decoded: one field, by kind.
type Held struct {
	wire.Record
	Next         string
	Subscription *wire.Subscription
	Mail         *wire.Mail
	Pointer      *wire.Pointer
	Payer        [32]byte // for the store's owner to set
}

// A Store keeps records in order of key, then id. Its zero value is empty.
type Store struct {
	tree  *btree.BTreeG[item] // nil until the first record
	bytes int
}

// An item repeats what searches and summaries need, so that they follow no pointer.
type item struct {
	place  wire.Place
	digest uint64
	held   *Held
}

// Len returns the number of records.
func (s *Store) Len() int {
	if s.tree == nil {
		return 0
	}
	return s.tree.Len()
}

// Size returns the bytes that the records take.
func (s *Store) Size() int { return s.bytes }

// At returns the records of one key.
func (s *Store) At(key ring.ID) []*Held {
	return slices.Collect(s.In(ring.Arcs{{First: key, Last: key}}))
}

// Get returns one record, or nil.
func (s *Store) Get(key, id ring.ID) *Held {
	if s.tree == nil {
		return nil
	}
	found, _ := s.tree.Get(item{place: wire.Place{Key: key, ID: id}})
	return found.held
}

// Has reports whether merging a record would change nothing. It does not read the value.
func (s *Store) Has(r *wire.Record) bool {
	held := s.Get(r.Key, r.ID)
	return held != nil && held.Expires >= r.Expires && held.Rank() >= r.Rank()
}

// In yields the records whose keys are in the arcs. The store must not change meanwhile.
func (s *Store) In(arcs ring.Arcs) iter.Seq[*Held] {
	return func(yield func(*Held) bool) {
		for _, arc := range arcs {
			for it := range s.items(wire.StretchOf(arc)) {
				if !yield(it.held) {
					return
				}
			}
		}
	}
}

func (s *Store) items(stretch wire.Stretch) iter.Seq[item] {
	return func(yield func(item) bool) {
		if s.tree != nil {
			s.tree.Ascend(item{place: stretch.First}, func(it item) bool { return it.place.Compare(stretch.Last) <= 0 && yield(it) })
		}
	}
}

// Merge adds a copy of a record: the higher rank wins, and the
// later expiry wins. It returns the result, or nil if nothing changed. A Held
// is never modified, so a change is a new pointer. Malformed records are ignored.
func (s *Store) Merge(r wire.Record) *Held {
	if s.Has(&r) {
		return nil
	}
	if old := s.Get(r.Key, r.ID); old != nil {
		expires := max(r.Expires, old.Expires)
		if r.Rank() <= old.Rank() {
			r = old.Record
		}
		r.Expires = expires
	}
	held := decode(r)
	if held != nil {
		s.insert(held)
	}
	return held
}

// maxPointer keeps mail, which counts against nobody's quota, small.
const maxPointer = 256

func decode(r wire.Record) *Held {
	held := &Held{Record: r}
	valid := true
	switch r.Kind {
	case wire.TransitionRecord:
		held.Next = string(r.Value)
		valid = len(r.Value) <= wire.MaxQuery
	case wire.SubscriptionRecord, wire.PassingRecord:
		held.Subscription = new(wire.Subscription)
		valid = wire.Unmarshal(r.Value, held.Subscription) == nil && held.Subscription.Query.Valid()
	case wire.MailRecord:
		held.Mail = new(wire.Mail)
		valid = wire.Unmarshal(r.Value, held.Mail) == nil && held.Mail.Envelope.Valid()
	case wire.PointerRecord:
		held.Pointer = new(wire.Pointer)
		valid = len(r.Value) <= maxPointer && wire.Unmarshal(r.Value, held.Pointer) == nil
	case wire.Tombstone:
		valid = len(r.Value) == 0
	}
	if !valid {
		return nil
	}
	return held
}

func (s *Store) insert(held *Held) {
	if s.tree == nil {
		s.tree = btree.NewBTreeGOptions(func(a, b item) bool { return a.place.Compare(b.place) < 0 }, btree.Options{NoLocks: true})
	}
	if old, replaced := s.tree.Set(item{held.Place(), Digest(&held.Record), held}); replaced {
		s.bytes -= old.held.Size()
	}
	s.bytes += held.Size()
}

// Delete forgets a record, and leaves no tombstone.
func (s *Store) Delete(key, id ring.ID) {
	if held := s.Get(key, id); held != nil {
		s.tree.Delete(item{place: held.Place()})
		s.bytes -= held.Size()
	}
}
