package job

import (
	"slices"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Set is the core's side of a changing set of queries. A change, and the
// snapshot after it, cost the same however many queries there are.
type Set struct {
	now      QuerySet
	size     int
	snapshot *QuerySet // nil when stale
}

// NewSet returns an empty set. No other that the same runners see may have its name.
func NewSet(name uint8) *Set { return &Set{now: QuerySet{Name: name, Edition: 1}} }

// Add adds a query whose id is not in the set.
func (s *Set) Add(id uint64, owner ring.ID, query wire.Query) {
	s.size++
	s.change(Change{ID: id, Owner: owner, Query: query})
}

// Remove removes a query that is in the set.
func (s *Set) Remove(id uint64) {
	s.size--
	s.change(Change{ID: id, Removes: true})
}

// change starts a new edition once most changes have been undone.
func (s *Set) change(c Change) {
	const slack = 64
	s.now.Changes, s.snapshot = append(s.now.Changes, c), nil
	if len(s.now.Changes) > 2*s.size+slack {
		s.now.Edition, s.now.Changes = s.now.Edition+1, s.now.Queries()
	}
}

// Snapshot returns the same pointer until the set changes.
func (s *Set) Snapshot() *QuerySet {
	if s.snapshot == nil {
		s.snapshot = new(s.now)
	}
	return s.snapshot
}

// Queries returns the changes that added the queries which are in a snapshot, oldest first.
func (q *QuerySet) Queries() []Change {
	var queries []Change
	for _, i := range q.standing() {
		queries = append(queries, q.Changes[i])
	}
	return queries
}

// standing returns the indexes of the changes that no later one has undone.
func (q *QuerySet) standing() (indexes []int) {
	removed := map[uint64]bool{}
	for i, c := range slices.Backward(q.Changes) {
		if c.Removes {
			removed[c.ID] = true
		} else if !removed[c.ID] {
			indexes = append(indexes, i)
		}
	}
	slices.Reverse(indexes)
	return indexes
}

// A position is how far somebody has followed a set.
type position struct {
	edition uint64
	changes int
}

func (q *QuerySet) end() position { return position{q.Edition, q.Omitted + len(q.Changes)} }

// leadsTo reports whether a snapshot has all the changes that follow p.
func (p position) leadsTo(q *QuerySet) bool {
	return p.edition == q.Edition && q.Omitted <= p.changes && p.changes <= q.end().changes
}
