package nfa

import "math/rand/v2"

// A transitionTable finds a state by its parent and label. It is a hash table with linear
// probing whose slots hold no key, because the state itself has it. At a third of a map's size
// it stays in the processor's cache, on which a new document's time mostly depends.
type transitionTable struct {
	slots      []slot // a power of two of them, at most half in use
	count      int
	multiplier uint64 // random, so that no choice of queries collides on every machine
}

// A slot is 0, or a state and a few bits of its hash, which spare most reads of a wrong state.
type slot uint32

const tagBits = 4

func (s slot) state() stateID { return stateID(s >> tagBits) }
func (s slot) tag() slot      { return s & (1<<tagBits - 1) }

func newTransitionTable() transitionTable {
	return transitionTable{slots: make([]slot, 8), multiplier: rand.Uint64() | 1}
}

func (t *transitionTable) hash(from stateID, label symbol) (home int, tag slot) {
	hash := uint64(transitionOf(uint32(from), label)) * t.multiplier
	hash = (hash ^ hash>>32) * 0x9E3779B97F4A7C15 >> 32 * uint64(len(t.slots))
	return int(hash >> 32), slot(hash) >> (32 - tagBits)
}

// search returns the slot that has a transition, or else the empty one where it belongs.
func (t *transitionTable) search(states []state, from stateID, label symbol) (i int, tag slot) {
	for i, tag = t.hash(from, label); t.slots[i] != 0; i = (i + 1) & (len(t.slots) - 1) {
		if s := t.slots[i]; s.tag() == tag && states[s.state()].parent == from && states[s.state()].label == label {
			break
		}
	}
	return i, tag
}

func (t *transitionTable) find(states []state, from stateID, label symbol) stateID {
	i, _ := t.search(states, from, label)
	return t.slots[i].state()
}

// findAll appends to sources where each of them leads, or 0. It first reads all their home slots,
// with no branch in between, so that the processor waits for those reads together.
func (t *transitionTable) findAll(states []state, sources []stateID, label symbol) []stateID {
	count := len(sources)
	for _, from := range sources {
		home, _ := t.hash(from, label)
		sources = append(sources, t.slots[home].state())
	}
	for i, from := range sources[:count] {
		if guess := &sources[count+i]; *guess != 0 && (states[*guess].parent != from || states[*guess].label != label) {
			*guess = t.find(states, from, label)
		}
	}
	return sources
}

func (t *transitionTable) add(states []state, id stateID) {
	place := func(id stateID) {
		i, tag := t.search(states, states[id].parent, states[id].label)
		t.slots[i] = slot(id)<<tagBits | tag
	}
	if t.count++; 2*t.count > len(t.slots) {
		old := t.slots
		t.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s != 0 {
				place(s.state())
			}
		}
	}
	place(id)
}

// remove closes the gap that it makes, by moving back the entries that had probed past it.
func (t *transitionTable) remove(states []state, id stateID) {
	mask := len(t.slots) - 1
	gap, _ := t.search(states, states[id].parent, states[id].label)
	for i := (gap + 1) & mask; t.slots[i] != 0; i = (i + 1) & mask {
		s := &states[t.slots[i].state()]
		if home, _ := t.hash(s.parent, s.label); (i-home)&mask >= (i-gap)&mask {
			t.slots[gap], gap = t.slots[i], i
		}
	}
	t.slots[gap] = 0
	t.count--
}
