package nfa

import "example.com/pathcast/nfa/internal/route"

// An automaton is the tree of all routes, with common beginnings shared.
type automaton struct {
	states      arena[stateID, state]
	transitions map[transition]stateID
	ranges      map[stateID]*rangeTree // the InRange transitions again, ordered
	symbols     symbolTable
	accepts     arena[acceptID, accept]
	clock       uint64 // counts changes
}

// A stateID of 0 is the start state, to which no transition leads.
type stateID uint32

type state struct {
	parent   stateID
	label    symbol
	children uint32
	accepts  acceptID
	kinds    kindSet // at least those of the transitions out
	changed  uint64  // when a transition out, or whether it accepts, last changed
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
	a := &automaton{transitions: map[transition]stateID{}, ranges: map[stateID]*rangeTree{}, symbols: newSymbolTable()}
	a.states.add(state{})
	a.accepts.add(accept{})
	return a
}

// follow returns where a transition leads, or 0.
func (a *automaton) follow(from stateID, label symbol) stateID {
	if !a.states.items[from].kinds.has(label.kind()) {
		return 0
	}
	return a.transitions[transitionOf(uint32(from), label)]
}

func (a *automaton) isLoop(id stateID) bool { return a.states.items[id].label == bare(route.Descend) }

// touch tells the walkers' caches that a state has changed.
// A loop is active along with its parent, so it counts as part of it.
func (a *automaton) touch(id stateID) {
	a.clock++
	s := &a.states.items[id]
	if s.changed = a.clock; a.isLoop(id) {
		a.states.items[s.parent].changed = a.clock
	}
}

// add returns the first of the query's accepts.
func (a *automaton) add(query ID, routes []route.Route) (first acceptID) {
	for _, r := range routes {
		var at stateID
		for _, e := range r.Edges {
			at = a.extend(at, a.symbols.intern(e))
		}
		s := &a.states.items[at]
		first = a.accepts.add(accept{query: query, state: at, next: s.accepts, sibling: first, exact: r.Exact})
		if s.accepts == 0 {
			a.touch(at)
		} else {
			a.accepts.items[s.accepts].previous = first
		}
		s.accepts = first
	}
	return first
}

func (a *automaton) extend(from stateID, label symbol) stateID {
	if to := a.follow(from, label); to != 0 {
		return to
	}
	to := a.states.add(state{parent: from, label: label})
	a.transitions[transitionOf(uint32(from), label)] = to
	a.symbols.retain(label)
	if label.kind() == route.InRange {
		low, high := a.symbols.bounds(label)
		a.ranges[from] = a.ranges[from].insert(newRange(low, high, to))
	}
	parent := &a.states.items[from]
	parent.children++
	parent.kinds |= 1 << label.kind()
	a.touch(to) // a cache may remember an earlier state with this id
	a.touch(from)
	return to
}

func (a *automaton) remove(first acceptID) {
	for id := first; id != 0; {
		gone := a.accepts.items[id]
		a.accepts.remove(id)
		if gone.previous == 0 {
			a.states.items[gone.state].accepts = gone.next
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
		delete(a.transitions, transitionOf(uint32(s.parent), s.label))
		a.symbols.release(s.label)
		a.states.remove(id)
		id = s.parent
		a.states.items[id].children--
		a.touch(id)
	}
}
