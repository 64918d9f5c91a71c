package route

import "slices"

// all joins conditions on one node. A route is linear, so at most one of them may move away
// from the node. The others become guards, or are left out.
func all(conditions []choice) choice {
	if len(conditions) == 1 {
		return conditions[0]
	}
	if len(conditions) > maxConditions {
		return all(append(conditions[:maxConditions-1], conditions[len(conditions)-1])).inexact()
	}
	conditions = rangesLast(conditions)
	result, last := always(), conditions[len(conditions)-1]
	var moving choice
	for i, c := range conditions {
		guards, ok := c.asGuards()
		switch {
		case ok && i == len(conditions)-1 && moving == nil:
			return result.then(last)
		case ok:
			result = result.then(guards)
		case moving == nil:
			moving = c
		case c.count(Kind.IsTest) >= moving.count(Kind.IsTest):
			moving = c.inexact()
		default:
			moving = moving.inexact()
		}
	}
	return result.then(moving)
}

// rangesLast merges the bounds on each value into one test, and puts those tests last. Of many
// ranges a value may pass thousands, which is cheap only if nothing remains to be checked.
func rangesLast(conditions []choice) []choice {
	var others, ranges []choice
	for _, c := range conditions {
		guard, ok := c.asRange()
		if !ok {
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
	return append(others, ranges...)
}

// asRange returns c as one guard that ends in a range, if it is one.
func (c choice) asRange() (Route, bool) {
	if len(c) != 1 || c.count(Kind.IsTest) != 1 || c[0].Edges[len(c[0].Edges)-1].Kind != InRange {
		return Route{}, false
	}
	guards, ok := c.asGuards()
	if !ok {
		return Route{}, false
	}
	return guards[0], true
}
