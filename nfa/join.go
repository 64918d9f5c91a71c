package nfa

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/nfa/internal/route"
)

// A join is a state that is active wherever one of its members is. A query such as
//
//	//item[(title | description)[mentions(., 'solar') or mentions(., 'wind')]] | //entry[…
//
// seeks a few needles in many places, and thousands of others seek theirs in the same places.
// They share one join of those places, so each adds a transition for a needle, not for a pair.
type joinTable struct {
	byMembers map[string]stateID
	members   map[stateID]string    // of each join, sorted and packed
	of        map[stateID][]stateID // the joins that a state is a member of
}

func newJoinTable() joinTable {
	return joinTable{map[string]stateID{}, map[stateID]string{}, map[stateID][]stateID{}}
}

func (a *automaton) join(members []stateID) stateID {
	slices.Sort(members)
	if members = slices.Compact(members); len(members) == 1 {
		return members[0]
	}
	var packed []byte
	for _, member := range members {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(member))
	}
	if id, known := a.joins.byMembers[string(packed)]; known {
		return id
	}
	id, key := a.addState(state{label: bare(route.Join)}), string(packed)
	a.joins.byMembers[key], a.joins.members[id] = id, key
	for _, member := range members {
		a.joins.of[member] = append(a.joins.of[member], id)
		a.states.items[member].children++
		a.states.items[member].kinds |= 1 << route.Join
		a.touch(member)
	}
	return id
}

// dissolve removes a join that leads nowhere.
func (a *automaton) dissolve(id stateID) {
	key := a.joins.members[id]
	delete(a.joins.byMembers, key)
	delete(a.joins.members, id)
	a.states.remove(id)
	for packed := range slices.Chunk([]byte(key), 4) {
		member := stateID(binary.LittleEndian.Uint32(packed))
		if a.joins.of[member] = slices.DeleteFunc(a.joins.of[member], func(j stateID) bool { return j == id }); len(a.joins.of[member]) == 0 {
			delete(a.joins.of, member)
		}
		a.states.items[member].children--
		a.touch(member)
		a.prune(member)
	}
}

// searchers returns those of a set's states, and of their joins, that have needles.
func (c *dfa) searchers(set *stateSet) *stateSet {
	key := transitionOf(set.serial, bare(route.Join))
	if to, known := c.next[key]; known {
		return c.current(to)
	}
	for _, id := range set.states {
		if c.states.items[id].kinds&searches != 0 {
			c.reached.add(id)
		}
		for _, join := range c.joins.of[id] {
			c.reached.add(join)
		}
	}
	return c.remember(key)
}
