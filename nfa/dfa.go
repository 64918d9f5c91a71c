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
	sets    map[uint64]*stateSet // by hash; a collision merely evicts
	next    map[transition]*stateSet
	bytes   int
	serial  uint32
	scratch []stateID
}

// A stateSet is a state of the DFA. The nil set is empty.
type stateSet struct {
	states []stateID // sorted

	serial    uint32 // names the set in transitions; a new one forgets them all
	kinds     kindSet
	checked   uint64 // the automaton's clock when these were last known to hold
	accepting []stateID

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

// intern returns the set of the given states, which it may reorder.
func (c *dfa) intern(states []stateID) *stateSet {
	if len(states) == 0 {
		return nil
	}
	slices.Sort(states)
	states = slices.Compact(states)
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
	set.serial, set.checked, set.kinds, set.accepting = c.serial, c.clock, 0, set.accepting[:0]
	for _, id := range set.states {
		s := &c.states.items[id]
		if set.kinds |= s.kinds; s.accepts != 0 {
			set.accepting = append(set.accepting, id)
		}
	}
	c.charge(setBytes + stateBytes*(len(set.states)+cap(set.accepting)))
}

// current brings a set up to date with the automaton.
func (c *dfa) current(set *stateSet) *stateSet {
	if set != nil && set.checked != c.clock {
		if slices.ContainsFunc(set.states, func(id stateID) bool { return c.states.items[id].changed > set.checked }) {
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
	c.scratch = c.scratch[:0]
	for _, id := range from.states {
		if label.kind() == route.Child {
			c.enterChild(id, label)
		} else {
			c.reach(id, label)
		}
	}
	to := c.intern(c.scratch)
	c.charge(transitionBytes)
	c.next[key] = to
	return to
}

func (c *dfa) reach(from stateID, label symbol) {
	if to := c.follow(from, label); to != 0 {
		c.scratch = append(c.scratch, to)
	}
}

func (c *dfa) enterChild(from stateID, name symbol) {
	if c.isLoop(from) {
		c.scratch = append(c.scratch, from)
	} else if loop := c.follow(from, bare(route.Descend)); loop != 0 {
		c.enterChild(loop, name)
	}
	c.reach(from, name)
	c.reach(from, bare(route.AnyChild))
}

// union returns one set with the states of all.
func (c *dfa) union(sets []*stateSet) *stateSet {
	c.scratch = c.scratch[:0]
	for _, set := range sets {
		c.scratch = append(c.scratch, set.states...)
	}
	return c.intern(c.scratch)
}
