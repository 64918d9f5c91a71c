package dot_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/command/dot"
	"example.com/pathcast/peer"
)

func TestEveryStateIsDrawnWithItsHolder(t *testing.T) {
	graph := dot.Automaton([]peer.Visit{
		{State: "/", Holder: "p0"},
		{State: "/a", Holder: "p1", Subscriptions: 2},
		{State: "/a//b", Holder: "p2"},
		{State: "/a//b/*/c", Holder: "p3", Subscriptions: 1},
	}, 1)
	var states []string
	for _, match := range regexp.MustCompile(`\ts\d+ \[label="([^"]*)"`).FindAllStringSubmatch(graph, -1) {
		states = append(states, strings.ReplaceAll(match[1], `\n`, " "))
	}
	want := []string{"/ p0", "/a p1 2 subscriptions", "/a// p0", "/a//b p2", "/a//b/* p2", "/a//b/*/c p3 1 subscription"}
	if !slices.Equal(states, want) {
		t.Errorf("got %q, want %q", states, want)
	}
	for _, edge := range []string{`s1 -> s2 [label="ε"]`, `s2 -> s2 [label="*"]`, `s2 -> s3 [label="b"]`} {
		if !strings.Contains(graph, edge) {
			t.Errorf("%s is missing from\n%s", edge, graph)
		}
	}
}

func TestAPeersTextStaysInItsLabel(t *testing.T) {
	graph := dot.Automaton([]peer.Visit{{State: "/a\"];\x1b", Holder: "p"}}, 2)
	if want := `label="/a\"];\\x1b\np"`; !strings.Contains(graph, want) {
		t.Errorf("%s is missing from\n%s", want, graph)
	}
}
