// Package nfa matches a document against many XPath queries at once.
//
// The queries share one automaton, as in YFilter. A step /a or /* is a transition, and //a is a
// transition to a state that loops on any element, followed by one on a. Comparisons with
// constants are transitions too, found by hash or in an interval tree. So are words, substrings
// and points, which one search of a node finds for all queries. The cost of a document thus follows
// its text and its matches, and not the number of queries. What the automaton cannot express it
// treats as a filter, and the evaluator of package xpath decides the queries that get through.
package nfa

import (
	"slices"
	"sync"

	"example.com/pathcast/nfa/internal/route"
	"example.com/pathcast/nfa/internal/syntax"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// An ID names a query in a matcher. IDs count up from 0, and that of a removed query is used again.
type ID uint32

// A Result lists queries in ascending order.
type Result struct {
	Matched    []ID
	OverBudget []ID // undecided: see [xpath.ErrBudget]
}

// A Matcher holds a changing set of queries. It is safe for concurrent use, and calls of Match
// run in parallel.
type Matcher struct {
	mu        sync.RWMutex
	automaton *automaton
	queries   arena[ID, entry]

	idleMu sync.Mutex
	idle   []*walker // not a sync.Pool, which would drop their caches at each collection
}

type entry struct {
	query     *xpath.Query
	accepts   acceptID
	searching bool // a route of it has a search
}

// NewMatcher returns a matcher with no queries.
func NewMatcher() *Matcher { return &Matcher{automaton: newAutomaton()} }

// Add adds a query, in time that depends on the query alone.
func (m *Matcher) Add(q *xpath.Query) ID {
	tree, _, _ := syntax.Parse(q.String(), syntax.Bindings{Namespaces: q.Namespaces(), Variables: q.Variables()}) // it has compiled before
	routes := route.Plan(tree)

	m.mu.Lock()
	defer m.mu.Unlock()
	id := m.queries.add(entry{query: q})
	e := &m.queries.items[id]
	e.accepts, e.searching = m.automaton.add(id, routes)
	return id
}

// Remove removes a query, and the states that only it needed. An ID that is not in use is ignored.
func (m *Matcher) Remove(id ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if uint64(id) < uint64(len(m.queries.items)) && m.queries.items[id].query != nil {
		m.automaton.remove(m.queries.items[id].accepts)
		m.queries.remove(id)
	}
}

// Match returns the queries that a document matches. Each has a work budget of its own.
func (m *Matcher) Match(d *xmldoc.Document) Result {
	matched, candidates := m.Sift(d)
	result := Result{Matched: matched}
	for _, c := range candidates {
		if ok, err := c.Query.Match(d); err != nil {
			result.OverBudget = append(result.OverBudget, c.ID)
		} else if ok {
			result.Matched = append(result.Matched, c.ID)
		}
	}
	if len(result.Matched) > len(matched) {
		slices.Sort(result.Matched)
	}
	return result
}

// A Candidate is a query that the automaton has neither ruled out nor found to match.
type Candidate struct {
	ID    ID
	Query *xpath.Query
}

// Sift is the automaton's part of [Matcher.Match], for a caller that shares out the work of
// evaluating the candidates in its own way. Both lists are in ascending order.
func (m *Matcher) Sift(d *xmldoc.Document) (matched []ID, candidates []Candidate) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	w := m.takeWalker()
	matched, open := w.walk(d, m.queries.items)
	m.returnWalker(w)
	for _, id := range open {
		if _, certain := slices.BinarySearch(matched, id); !certain {
			candidates = append(candidates, Candidate{id, m.queries.items[id].query})
		}
	}
	return matched, candidates
}

func (m *Matcher) takeWalker() *walker {
	m.idleMu.Lock()
	defer m.idleMu.Unlock()
	if len(m.idle) == 0 {
		return newWalker(m.automaton)
	}
	w := m.idle[len(m.idle)-1]
	m.idle = m.idle[:len(m.idle)-1]
	return w
}

func (m *Matcher) returnWalker(w *walker) {
	m.idleMu.Lock()
	defer m.idleMu.Unlock()
	m.idle = append(m.idle, w)
}
