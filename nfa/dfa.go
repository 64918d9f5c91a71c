package nfa

import (
	"slices"

	"example.com/pathcast/nfa/internal/route"
)

// maxCacheBytes bounds one walker's lazy DFA. A full one is dropped, and fills again.
const maxCacheBytes = 12 << 20

// A dfa remembers the sets of active states that documents have led to, and the transitions
// between them. When the automaton changes, only the sets that hold a changed state forget.
type dfa struct {
	*automaton
	sets   map[uint64]*stateSet // by hash; a collision merely evicts
	next   map[transition]*stateSet
	bytes  int
	serial uint32

	reached bitSet[stateID] // the set being built
	scratch []stateID
	matches []ID
}

// A stateSet is a state of the DFA. The nil set is empty.
type stateSet struct {
	states []stateID // sorted

	serial    uint32 // names the set in transitions; a new one forgets them all
	kinds     kindSet
	checked   uint64    // the automaton's clock when these were last known to hold
	matches   []ID      // the sole queries of its states
	accepting []stateID // the other states that accept

	// What the walker notes on the set, each with the stamp under which it holds.
	reportedIn, activeOn, measuredIn uint64
	least, greatest                  float64
}

// Rough sizes with the maps' overhead, for the bound.
const setBytes, transitionBytes, stateBytes = 160, 32, 4

func (c *dfa) charge(bytes int) {
	if c.bytes += bytes; c.bytes > maxCacheBytes {
		c.bytes = 0
		clear(c.sets)
		clear(c.next)
	}
}

// collect returns the set of the states reached since the last call.
func (c *dfa) collect() *stateSet {
	if c.reached.count == 0 {
		return nil
	}
	states := c.reached.appendTo(c.scratch[:0])
	c.scratch = states
	c.reached.reset()

	hash := uint64(len(states))
	for _, id := range states {
		hash = (hash ^ hash>>32 ^ uint64(id)) * 0x9E3779B97F4A7C15
	}
	if set := c.sets[hash]; set != nil && slices.Equal(set.states, states) {
		return c.current(set)
	}
	set := &stateSet{states: slices.Clone(states)}
	c.derive(set)
	c.sets[hash] = set
	return set
}

func (c *dfa) derive(set *stateSet) {
	c.serial++
	set.serial, set.checked, set.kinds = c.serial, c.clock, 0
	set.accepting, c.matches = set.accepting[:0], c.matches[:0]
	for _, id := range set.states {
		s := &c.states.items[id]
		if set.kinds |= s.kinds; s.hasSole {
			c.matches = append(c.matches, s.sole)
		} else if s.accepts != 0 {
			set.accepting = append(set.accepting, id)
		}
	}
	set.matches = append(set.matches[:0], c.matches...)
	c.charge(setBytes + stateBytes*(len(set.states)+cap(set.matches)+cap(set.accepting)))
}

// current brings a set up to date with the automaton.
func (c *dfa) current(set *stateSet) *stateSet {
	if set != nil && set.checked != c.clock {
		if slices.ContainsFunc(set.states, func(id stateID) bool { return c.changed[id] > set.checked }) {
			c.derive(set)
		}
		set.checked = c.clock
	}
	return set
}

// step returns the set that a symbol leads to.
func (c *dfa) step(from *stateSet, label symbol) *stateSet {
	key := transitionOf(from.serial, label)
	if to, known := c.next[key]; known {
		return c.current(to)
	}
	sources := c.scratch[:0]
	mayHave := func(id stateID) {
		if c.states.items[id].labels&label.bit() != 0 {
			sources = append(sources, id)
		}
	}
	for _, id := range from.states {
		if mayHave(id); label.kind() != route.Child {
			continue
		}
		s := &c.states.items[id]
		c.reach(s.anyChild)
		if c.isLoop(id) {
			c.reach(id)
		} else if s.loop != 0 && c.reached.add(s.loop) {
			mayHave(s.loop)
			c.reach(c.states.items[s.loop].anyChild)
		}
	}
	c.scratch = c.transitions.findAll(c.states.items, sources, label)
	for _, id := range c.scratch[len(sources):] {
		c.reach(id)
	}
	return c.remember(key)
}

// remember collects the set that a transition leads to.
func (c *dfa) remember(key transition) *stateSet {
	to := c.collect()
	c.charge(transitionBytes)
	c.next[key] = to
	return to
}

func (c *dfa) reach(id stateID) {
	if id != 0 {
		c.reached.add(id)
	}
}

// union returns one set with the states of all.
func (c *dfa) union(sets []*stateSet) *stateSet {
	for _, set := range sets {
		for _, id := range set.states {
			c.reached.add(id)
		}
	}
	return c.collect()
}
