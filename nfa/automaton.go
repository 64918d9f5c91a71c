package nfa

import "example.com/pathcast/nfa/internal/route"

// An automaton is the tree of all routes, with common beginnings shared.
type automaton struct {
	states      arena[stateID, state]
	transitions transitionTable
	ranges      map[stateID]*rangeTree // the InRange transitions again, ordered
	symbols     symbolTable
	accepts     arena[acceptID, accept]

	clock   uint64   // counts changes
	changed []uint64 // for each state, when it last changed: the walkers' caches go by this
}

// A stateID of 0 is the start state, to which no transition leads.
type stateID uint32

// A state holds enough that most steps over it read no other memory.
type state struct {
	parent   stateID
	label    symbol
	children uint32

	anyChild, loop stateID // copies of the transitions on * and //
	labels         uint32  // a Bloom filter of the labels of all transitions out
	kinds          kindSet // at least their kinds

	accepts acceptID
	sole    ID // the query of the only accept, if hasSole: there is one, and it is exact
	hasSole bool
}

type transition uint64

func transitionOf(from uint32, label symbol) transition {
	return transition(from)<<32 | transition(label)
}

// A kindSet has a bit for each kind of edge.
type kindSet uint16

const (
	moves  kindSet = 1<<route.Child | 1<<route.AnyChild | 1<<route.Descend
	guards         = ^moves
)

func (s kindSet) has(kind route.Kind) bool { return s&(1<<kind) != 0 }

// An acceptID of 0 ends a list.
type acceptID uint32

// An accept says that a route of a query ends in a state.
// It is in a doubly linked list of the state's, and in a list of the query's.
type accept struct {
	query          ID
	state          stateID
	previous, next acceptID
	sibling        acceptID
	exact          bool
}

func newAutomaton() *automaton {
	a := &automaton{transitions: newTransitionTable(), ranges: map[stateID]*rangeTree{}, symbols: newSymbolTable()}
	a.addState(state{})
	a.accepts.add(accept{})
	return a
}

func (a *automaton) addState(s state) stateID {
	id := a.states.add(s)
	if int(id) == len(a.changed) {
		a.changed = append(a.changed, 0)
	}
	a.touch(id) // a cache may remember an earlier state with this id
	return id
}

// follow returns where a transition leads, or 0.
func (a *automaton) follow(from stateID, label symbol) stateID {
	if a.states.items[from].labels&label.bit() == 0 {
		return 0
	}
	return a.transitions.find(a.states.items, from, label)
}

func (a *automaton) isLoop(id stateID) bool { return a.states.items[id].label == bare(route.Descend) }

// touch notes a change to a state's transitions or accepts.
// A loop is active along with its parent, so it counts as part of it.
func (a *automaton) touch(id stateID) {
	a.clock++
	if a.changed[id] = a.clock; a.isLoop(id) {
		a.changed[a.states.items[id].parent] = a.clock
	}
}

func (a *automaton) setAccepts(id stateID, first acceptID) {
	s, head := &a.states.items[id], a.accepts.items[first]
	before := *s
	s.accepts, s.sole, s.hasSole = first, head.query, head.exact && head.next == 0
	if s.hasSole || before.hasSole || before.accepts == 0 {
		a.touch(id)
	}
}

// setShortcut keeps a state's copies of its transitions true.
func (s *state) setShortcut(label symbol, to stateID) {
	switch label {
	case bare(route.AnyChild):
		s.anyChild = to
	case bare(route.Descend):
		s.loop = to
	}
}

// add returns the first of the query's accepts.
func (a *automaton) add(query ID, routes []route.Route) (first acceptID) {
	for _, r := range routes {
		var at stateID
		for _, e := range r.Edges {
			at = a.extend(at, a.symbols.intern(e))
		}
		next := a.states.items[at].accepts
		first = a.accepts.add(accept{query: query, state: at, next: next, sibling: first, exact: r.Exact})
		if next != 0 {
			a.accepts.items[next].previous = first
		}
		a.setAccepts(at, first)
	}
	return first
}

func (a *automaton) extend(from stateID, label symbol) stateID {
	if to := a.follow(from, label); to != 0 {
		return to
	}
	to := a.addState(state{parent: from, label: label})
	a.transitions.add(a.states.items, to)
	a.symbols.retain(label)
	if label.kind() == route.InRange {
		low, high := a.symbols.bounds(label)
		a.ranges[from] = a.ranges[from].insert(newRange(low, high, to))
	}
	parent := &a.states.items[from]
	parent.children++
	parent.kinds |= 1 << label.kind()
	parent.labels |= label.bit()
	parent.setShortcut(label, to)
	a.touch(from)
	return to
}

func (a *automaton) remove(first acceptID) {
	for id := first; id != 0; {
		gone := a.accepts.items[id]
		a.accepts.remove(id)
		if gone.previous == 0 {
			a.setAccepts(gone.state, gone.next)
		} else {
			a.accepts.items[gone.previous].next = gone.next
		}
		if gone.next != 0 {
			a.accepts.items[gone.next].previous = gone.previous
		}
		a.prune(gone.state)
		id = gone.sibling
	}
}

// prune removes a state that leads nowhere, and then its parent likewise.
func (a *automaton) prune(id stateID) {
	for s := a.states.items[id]; id != 0 && s.children == 0 && s.accepts == 0; s = a.states.items[id] {
		if s.label.kind() == route.InRange {
			low, high := a.symbols.bounds(s.label)
			if a.ranges[s.parent] = a.ranges[s.parent].delete(&rangeTree{low: low, high: high}); a.ranges[s.parent] == nil {
				delete(a.ranges, s.parent)
			}
		}
		a.transitions.remove(a.states.items, id)
		a.symbols.release(s.label)
		a.states.remove(id)
		id = s.parent
		a.states.items[id].children--
		a.states.items[id].setShortcut(s.label, 0)
		a.touch(id)
	}
}
