// Package records is the store of what a peer holds for others. Copies of a
// record merge to the same result in any order, so replicas need no agreement
// beyond having seen the same writes.
package records

import (
	"encoding/binary"
	"iter"
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Held is a record with its value decoded: one field, by kind.
type Held struct {
	wire.Record
	Next         string
	Subscription *wire.Subscription
	Mail         *wire.Mail
}

// Digest tells two copies of a record apart if merging them would change one.
func Digest(r *wire.Record) uint64 {
	// Keys and ids are hashes already.
	const odd = 0x9e3779b97f4a7c15
	return binary.BigEndian.Uint64(r.Key[8:])*odd + binary.BigEndian.Uint64(r.ID[:]) +
		(uint64(r.Expires)<<8|uint64(r.Kind))*odd
}

// A Store keeps records in order of key, then id. Its zero value is empty.
type Store struct {
	buckets []*bucket
	count   int
	bytes   int
}

type bucket struct {
	key  ring.ID
	held []*Held
}

// Len returns the number of records.
func (s *Store) Len() int { return s.count }

// Size returns the bytes that the records take.
func (s *Store) Size() int { return s.bytes }

func (s *Store) findBucket(key ring.ID) (int, bool) {
	return slices.BinarySearchFunc(s.buckets, key, func(b *bucket, key ring.ID) int { return b.key.Compare(key) })
}

func findHeld(held []*Held, id ring.ID) (int, bool) {
	return slices.BinarySearchFunc(held, id, func(h *Held, id ring.ID) int { return h.ID.Compare(id) })
}

// At returns the records of one key. The slice is valid until the next change.
func (s *Store) At(key ring.ID) []*Held {
	if i, ok := s.findBucket(key); ok {
		return s.buckets[i].held
	}
	return nil
}

// Get returns one record, or nil.
func (s *Store) Get(key, id ring.ID) *Held {
	held := s.At(key)
	if i, ok := findHeld(held, id); ok {
		return held[i]
	}
	return nil
}

// Has reports whether merging a record would change nothing. It does not read the value.
func (s *Store) Has(r *wire.Record) bool {
	held := s.Get(r.Key, r.ID)
	return held != nil && held.Expires >= r.Expires && (held.Kind == wire.Tombstone || r.Kind != wire.Tombstone)
}

// In yields the records whose keys are in the arcs. The store must not change meanwhile.
func (s *Store) In(arcs ring.Arcs) iter.Seq[*Held] {
	return func(yield func(*Held) bool) {
		for _, arc := range arcs {
			i, _ := s.findBucket(arc.First)
			for ; i < len(s.buckets) && arc.Contains(s.buckets[i].key); i++ {
				for _, held := range s.buckets[i].held {
					if !yield(held) {
						return
					}
				}
			}
		}
	}
}

// Merge adds a copy of a record: a tombstone beats what it deletes, and the
// later expiry wins. It returns the result, or nil if nothing changed. A Held
// is never modified, so a change is a new pointer. Malformed records are ignored.
func (s *Store) Merge(r wire.Record) *Held {
	if s.Has(&r) {
		return nil
	}
	if old := s.Get(r.Key, r.ID); old != nil {
		expires := max(r.Expires, old.Expires)
		if r.Kind != wire.Tombstone {
			r = old.Record
		}
		r.Expires = expires
	}
	held := decode(r)
	if held != nil {
		s.Delete(r.Key, r.ID)
		s.insert(held)
	}
	return held
}

func decode(r wire.Record) *Held {
	held := &Held{Record: r}
	valid := true
	switch r.Kind {
	case wire.TransitionRecord:
		held.Next = string(r.Value)
		valid = len(r.Value) <= wire.MaxQuery
	case wire.SubscriptionRecord:
		held.Subscription = new(wire.Subscription)
		valid = wire.Unmarshal(r.Value, held.Subscription) == nil && held.Subscription.Query.Valid()
	case wire.MailRecord:
		held.Mail = new(wire.Mail)
		valid = wire.Unmarshal(r.Value, held.Mail) == nil && held.Mail.Envelope.Valid()
	case wire.Tombstone:
		held.Value = nil
	}
	if !valid {
		return nil
	}
	return held
}

func (s *Store) insert(held *Held) {
	i, ok := s.findBucket(held.Key)
	if !ok {
		s.buckets = slices.Insert(s.buckets, i, &bucket{key: held.Key})
	}
	b := s.buckets[i]
	j, _ := findHeld(b.held, held.ID)
	b.held = slices.Insert(b.held, j, held)
	s.count++
	s.bytes += held.Size()
}

// Delete forgets a record, and leaves no tombstone.
func (s *Store) Delete(key, id ring.ID) {
	i, ok := s.findBucket(key)
	if !ok {
		return
	}
	b := s.buckets[i]
	j, ok := findHeld(b.held, id)
	if !ok {
		return
	}
	s.count--
	s.bytes -= b.held[j].Size()
	if b.held = slices.Delete(b.held, j, j+1); len(b.held) == 0 {
		s.buckets = slices.Delete(s.buckets, i, i+1)
	}
}
