// Package sorting sorts slices of any type with one copy of the algorithm. Package
// slices compiles another for each kind of element, at 2 kB of the page's download.
package sorting

import (
	"cmp"
	"iter"
	"slices"
)

// Stable is [slices.SortStableFunc].
func Stable[E any](s []E, compare func(a, b E) int) {
	before := slices.Clone(s)
	for to, from := range order(len(s), func(i, j int) int { return compare(before[i], before[j]) }) {
		s[to] = before[from]
	}
}

// Of is [slices.SortedStableFunc].
func Of[E any](items iter.Seq[E], compare func(a, b E) int) []E {
	s := slices.Collect(items)
	Stable(s, compare)
	return s
}

func order(count int, compare func(i, j int) int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	return indexes
}
