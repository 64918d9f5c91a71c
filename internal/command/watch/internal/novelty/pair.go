package novelty

import "slices"

// A signature is some of a mark's hashes. The zero value is like no other.
type signature [5]hash

// A likeness is a reason to take an item for one that is remembered.
type likeness struct {
	sign func(Mark) signature
	// loose allows a signature that several items have, or have had.
	loose bool
	// wholesale counts it only if it explains most of the feed, as when all guids are made anew.
	wholesale bool
	// unless, if set, tells two items apart after all.
	unless func(now, then Mark) bool
}

func when(ok bool, s signature) signature {
	if !ok {
		return signature{}
	}
	return s
}

func whole(m Mark) signature { return signature{m.ID, m.Link, m.Title, m.Date, m.Content} }

// likenesses go from the surest down.
var likenesses = []likeness{
	{sign: whole, loose: true},
	{ // Some feeds give every item the same guid, and have one item at a time.
		sign: func(m Mark) signature { return signature{m.ID} },
		unless: func(now, then Mark) bool {
			return now.Link != then.Link && now.Title != then.Title && now.Date != then.Date
		},
	},
	{ // Others link each to their front page.
		sign:   func(m Mark) signature { return when(m.Link != 0, signature{m.ID, m.Link}) },
		unless: func(now, then Mark) bool { return now.Path == 0 && now.Title != then.Title && now.Date != then.Date },
	},
	{sign: func(m Mark) signature { return when(m.Title != 0, signature{m.ID, m.Link, m.Title}) }},
	{sign: func(m Mark) signature { return signature{m.ID, m.Link, m.Content} }, loose: true},
	{sign: func(m Mark) signature { return when(m.Title != 0 && m.Date != 0, signature{m.Link, m.Title, m.Date}) }},
	{
		sign: func(m Mark) signature {
			return when(m.Title != 0 && m.Link|m.Date != 0, signature{m.Path, m.Date, m.Content})
		},
		wholesale: true,
	},
	{sign: func(m Mark) signature { return when(m.Path != 0 && m.Date != 0, signature{m.ID, m.Link, m.Date}) }},
}

// What pair says of an item that it has not found among the remembered.
const unknown, twin = -1, -2

type pairing struct {
	now, then []Mark
	found     []int // for each of now, an index of then
	taken     []bool
	pairs     int
}

// pair finds each item among the remembered, of which none is taken twice.
func pair(now, then []Mark) []int {
	p := pairing{now: now, then: then, found: make([]int, len(now)), taken: make([]bool, len(then))}
	seen := make(map[signature]struct{}, len(now))
	for i, m := range now {
		p.found[i] = unknown
		if _, again := seen[whole(m)]; again {
			p.found[i] = twin
		}
		seen[whole(m)] = struct{}{}
	}
	for _, l := range likenesses {
		if p.pairs < len(then) && slices.Contains(p.found, unknown) {
			p.apply(l)
		}
	}
	return p.found
}

// A tally counts the items with one signature.
type tally struct{ now, then, free int32 } // free is an index of then, from 1

func (p *pairing) tallies(l likeness) map[signature]tally {
	all := map[signature]tally{}
	for i, m := range p.now {
		if s := l.sign(m); p.found[i] == unknown && s != (signature{}) {
			all[s] = tally{}
		}
	}
	for i, m := range p.now {
		if t, wanted := all[l.sign(m)]; wanted && p.found[i] != twin {
			t.now++
			all[l.sign(m)] = t
		}
	}
	for j, m := range p.then {
		if t, wanted := all[l.sign(m)]; wanted {
			if t.then++; !p.taken[j] {
				t.free = int32(j) + 1
			}
			all[l.sign(m)] = t
		}
	}
	return all
}

func (p *pairing) apply(l likeness) {
	var pairs [][2]int
	tallies := p.tallies(l)
	for i, m := range p.now {
		t := tallies[l.sign(m)]
		if p.found[i] != unknown || t.free == 0 || !l.loose && (t.now > 1 || t.then > 1) {
			continue
		}
		if j := int(t.free) - 1; l.unless == nil || !l.unless(m, p.then[j]) {
			pairs = append(pairs, [2]int{i, j})
			delete(tallies, l.sign(m))
		}
	}
	if l.wholesale && !isWholesale(len(pairs), len(pairs)+p.pairs) {
		return
	}
	for _, pair := range pairs {
		p.found[pair[0]], p.taken[pair[1]] = pair[1], true
	}
	p.pairs += len(pairs)
}

// isWholesale reports whether what has happened to some of a feed's items has happened to the feed.
func isWholesale(some, all int) bool { return some >= 2 && 2*some > all }
