package main

import (
	"fmt"
	"runtime"
	"time"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/internal/harness/shapes"
	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
)

func growth() {
	m := nfa.NewMatcher()
	for _, query := range shapes.Queries {
		add(m, query)
	}
	fmt.Printf("growth: reading and matching %d queries, at 1× and 10× the size\n", len(shapes.Queries))
	for _, shape := range shapes.All {
		small, large := shape.Make(xmldoc.MaxSize/10), shape.Make(xmldoc.MaxSize)
		time1, memory1 := cost(m, small)
		time10, memory10 := cost(m, large)
		fmt.Printf("  %-16s %4.1f MB: %4.0f ms, %3.0f MB allocated   %4.1f MB: %5.0f ms, %4.0f MB   time %4.1f×, memory %4.1f×\n",
			shape.Name, float64(len(small))/1e6, milliseconds(time1), memory1/1e6,
			float64(len(large))/1e6, milliseconds(time10), memory10/1e6, ratio(time10, time1), memory10/memory1)
	}
}

func cost(m *nfa.Matcher, document []byte) (time.Duration, float64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	match(m, document)
	runtime.ReadMemStats(&after)
	return cputime.Mean(func() { match(m, document) }), float64(after.TotalAlloc - before.TotalAlloc)
}
