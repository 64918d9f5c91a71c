package job

import (
	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
)

// A compiledSet is the automaton for the last snapshot of a set that a runner saw.
type compiledSet struct {
	at      position
	matcher *nfa.Matcher
	added   map[uint64]nfa.ID // by Change.ID
	members []member          // by nfa.ID
}

// load brings a set's automaton to a snapshot. It reports false if some of
// the changes never reached this runner.
func (r *Runner) load(snapshot *QuerySet) bool {
	set := r.sets[snapshot.Name]
	if set == nil {
		set = &compiledSet{matcher: nfa.NewMatcher()}
		r.sets[snapshot.Name] = set
	}
	switch {
	case set.at.leadsTo(snapshot):
		for i := set.at.changes; i < snapshot.end().changes; i++ {
			set.apply(i, snapshot.Changes[i-snapshot.Omitted])
		}
	case snapshot.Omitted == 0:
		set.replace(snapshot)
	default:
		return false
	}
	set.at = snapshot.end()
	return true
}

func (s *compiledSet) apply(index int, c Change) {
	id, known := s.added[c.ID]
	if known {
		s.remove(id)
		delete(s.added, c.ID)
	}
	if c.Removes {
		return
	}
	query, err := c.Query.Compile()
	if err != nil {
		return // only a faulty peer sends one
	}
	if id = s.matcher.Add(query); int(id) == len(s.members) {
		s.members = append(s.members, member{})
	}
	s.added[c.ID], s.members[id] = id, member{index, c.Owner, query}
}

// replace goes to another edition, or back, and compiles only what is new.
func (s *compiledSet) replace(snapshot *QuerySet) {
	gone := s.added
	s.added = make(map[uint64]nfa.ID, len(gone))
	for _, i := range snapshot.standing() {
		c := snapshot.Changes[i]
		if id, known := gone[c.ID]; known {
			delete(gone, c.ID)
			s.added[c.ID], s.members[id].index = id, i
		} else {
			s.apply(i, c)
		}
	}
	for _, id := range gone {
		s.remove(id)
	}
}

func (s *compiledSet) remove(id nfa.ID) {
	s.matcher.Remove(id)
	s.members[id] = member{}
}

// sift returns the queries that the automaton finds to match, and those that it leaves open.
func (s *compiledSet) sift(tree *xmldoc.Document) (matched, open []member) {
	ids, candidates := s.matcher.Sift(tree)
	matched = make([]member, len(ids))
	for i, id := range ids {
		matched[i] = s.members[id]
	}
	for _, c := range candidates {
		open = append(open, s.members[c.ID])
	}
	return matched, open
}
