package route

import (
	"math"
	"slices"
)

// all joins conditions on one node. A route is linear, so at most one of them may move away
// from the node. The others become guards, or are left out.
func all(conditions []choice) choice {
	if len(conditions) == 1 {
		return conditions[0]
	}
	if len(conditions) > maxConditions {
		return all(append(conditions[:maxConditions-1], conditions[len(conditions)-1])).inexact()
	}
	conditions = inOrder(conditions)
	result, last := always(), conditions[len(conditions)-1]
	var moving choice
	for i, c := range conditions {
		guards, ok := c.asGuards()
		switch {
		case ok && i == len(conditions)-1 && moving == nil:
			return result.then(last)
		case ok && moving.searches() && c.isRange(): // each range that passed would have needles of its own
			moving = moving.inexact()
		case ok:
			result = result.then(guards)
		case moving == nil:
			moving = c
		case c.strictness() >= moving.strictness():
			moving = c.inexact()
		default:
			moving = moving.inexact()
		}
	}
	return result.then(moving)
}

// strictness guesses how few documents complete the loosest route.
func (c choice) strictness() int {
	least := math.MaxInt
	for _, r := range c {
		sum := 0
		for _, e := range r.Edges {
			switch {
			case e.Kind == EqualsString, e.Kind == EqualsNumber:
				sum += 4
			case e.Kind.IsSearch():
				sum += 3
			case e.Kind.IsTest():
				sum++
			}
		}
		least = min(least, sum)
	}
	return least
}

// inOrder puts searches, which read whole texts, after the quick tests. It merges the bounds on
// each value into one test, and puts those last. Of many ranges a value may pass thousands, which
// is cheap only if nothing remains to be checked.
func inOrder(conditions []choice) []choice {
	var others, searches, ranges []choice
	for _, c := range conditions {
		guard, ok := c.asRange()
		if c.searches() {
			searches = append(searches, c)
			continue
		} else if !ok {
			others = append(others, c)
			continue
		}
		probes := guard.Edges[:len(guard.Edges)-1]
		i := slices.IndexFunc(ranges, func(earlier choice) bool {
			r, _ := earlier.asRange()
			return slices.Equal(r.Edges[:len(r.Edges)-1], probes)
		})
		if i < 0 {
			ranges = append(ranges, c)
			continue
		}
		earlier, _ := ranges[i].asRange()
		a, b := earlier.Edges[len(probes)], guard.Edges[len(probes)]
		both := Edge{Kind: InRange, Low: max(a.Low, b.Low), High: min(a.High, b.High)}
		ranges[i] = single(earlier.Exact && guard.Exact, append(slices.Clone(probes), both)...)
	}
	return slices.Concat(others, searches, ranges)
}

func (c choice) isRange() bool {
	_, ok := c.asRange()
	return ok
}

// asRange returns c as one guard that ends in a range, if it is one.
func (c choice) asRange() (Route, bool) {
	if len(c) != 1 || len(c[0].Edges) == 0 || c[0].Edges[len(c[0].Edges)-1].Kind != InRange {
		return Route{}, false
	}
	guards, ok := c.asGuards()
	if !ok || guards.count(Kind.IsTest) != 1 {
		return Route{}, false
	}
	return guards[0], true
}
