package nfa

import (
	"slices"

	"example.com/pathcast/nfa/internal/route"
)

// An automaton is the tree of all routes, with common beginnings shared.
type automaton struct {
	states      arena[stateID, state]
	transitions transitionTable
	ranges      map[stateID]*rangeTree // the InRange transitions again, ordered
	joins       joinTable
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
type kindSet uint32

const (
	moves    kindSet = 1<<route.Child | 1<<route.AnyChild | 1<<route.Descend
	guards           = ^moves
	searches kindSet = 1<<route.Kinds - 1<<route.Mentions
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
	a := &automaton{transitions: newTransitionTable(), ranges: map[stateID]*rangeTree{}, joins: newJoinTable(), symbols: newSymbolTable()}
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
func (a *automaton) add(query ID, routes []route.Route) (first acceptID, searching bool) {
	type ending struct {
		route.Route // from a search on
		from        []stateID
	}
	var endings []ending
	for _, r := range routes {
		way, rest := r.CutAtSearch()
		var at stateID
		for _, e := range way {
			at = a.extend(at, a.symbols.intern(e))
		}
		if len(rest) == 0 {
			first = a.end(at, nil, accept{query: query, sibling: first, exact: r.Exact})
		} else if i := slices.IndexFunc(endings, func(e ending) bool { return e.Exact == r.Exact && slices.Equal(e.Edges, rest) }); i >= 0 {
			endings[i].from = append(endings[i].from, at)
		} else {
			endings = append(endings, ending{route.Route{Edges: rest, Exact: r.Exact}, []stateID{at}})
		}
	}
	for _, e := range endings {
		first = a.end(a.join(e.from), e.Edges, accept{query: query, sibling: first, exact: e.Exact})
	}
	return first, len(endings) > 0
}

// end puts a copy of an accept wherever the edges lead, and returns the last.
func (a *automaton) end(at stateID, edges []route.Edge, like accept) acceptID {
	if len(edges) > 0 {
		for e := range edges[0].Alternatives() {
			like.sibling = a.end(a.extend(at, a.symbols.intern(e)), edges[1:], like)
		}
		return like.sibling
	}
	like.state, like.next = at, a.states.items[at].accepts
	id := a.accepts.add(like)
	if like.next != 0 {
		a.accepts.items[like.next].previous = id
	}
	a.setAccepts(at, id)
	return id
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
		if s.label == bare(route.Join) {
			a.dissolve(id)
			return
		}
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
