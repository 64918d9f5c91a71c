package job

import (
	"slices"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// A compiledSet is the automaton for the last snapshot of a set that a runner saw.
type compiledSet struct {
	version uint64
	matcher *nfa.Matcher
	added   map[uint64]nfa.ID // by SetQuery.ID
	index   map[nfa.ID]int    // the place in the snapshot
}

// load brings a set's automaton to a snapshot, by adding and removing what
// differs. It reports false if the snapshot's queries never reached this runner.
func (r *Runner) load(snapshot *QuerySet) bool {
	set := r.sets[snapshot.Name]
	if set == nil {
		set = &compiledSet{matcher: nfa.NewMatcher()}
		r.sets[snapshot.Name] = set
	}
	if set.version == snapshot.Version || snapshot.Omitted {
		return set.version == snapshot.Version
	}
	gone := set.added
	set.version = snapshot.Version
	set.added = make(map[uint64]nfa.ID, len(snapshot.Queries))
	set.index = make(map[nfa.ID]int, len(snapshot.Queries))
	for i, q := range snapshot.Queries {
		id, known := gone[q.ID]
		if !known {
			query, err := xpath.Compile(q.Query.Text, q.Query.Bindings())
			if err != nil {
				continue
			}
			id = set.matcher.Add(query)
		}
		delete(gone, q.ID)
		set.added[q.ID], set.index[id] = id, i
	}
	for _, id := range gone {
		set.matcher.Remove(id)
	}
	return true
}

func (s *compiledSet) match(tree *xmldoc.Document) (matched, overBudget []int) {
	result := s.matcher.Match(tree)
	return s.indexes(result.Matched), s.indexes(result.OverBudget)
}

func (s *compiledSet) indexes(ids []nfa.ID) (indexes []int) {
	for _, id := range ids {
		indexes = append(indexes, s.index[id])
	}
	slices.Sort(indexes)
	return indexes
}
