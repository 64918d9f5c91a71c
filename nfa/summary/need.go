package summary

import "slices"

// A need is a fact, a bound, or several needs.
type need interface{ isMetBy(description) bool }

// A description is a Summary or a card.
type description interface {
	has(fact) bool
	spans() ranges
}

type (
	allOf []need
	anyOf []need
)

// nothing is the need that every summary meets.
var nothing need = allOf{}

func (f fact) isMetBy(d description) bool { return d.has(f) }

func (needs allOf) isMetBy(d description) bool {
	return !slices.ContainsFunc(needs, func(n need) bool { return !n.isMetBy(d) })
}

func (needs anyOf) isMetBy(d description) bool {
	return slices.ContainsFunc(needs, func(n need) bool { return n.isMetBy(d) })
}

// underAny needs a fact about one of the labels, if they are known.
func underAny(labels []label, about func(label) fact) need {
	if labels == nil {
		return nothing
	}
	return anyOf(each(labels, func(l label) need { return about(l) }))
}

func each[T any](list []T, f func(T) need) []need {
	needs := make([]need, len(list))
	for i, x := range list {
		needs[i] = f(x)
	}
	return needs
}
