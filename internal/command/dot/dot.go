// Package dot draws a network's automaton in Graphviz's DOT language.
package dot

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

// A state is a node of the automaton, which is a tree.
type state struct {
	next          map[string]*state // by label
	holder        string            // empty inside a fragment
	subscriptions int
}

// descendant labels the ε-transition to a state that loops on any element.
const descendant = "ε"

// Automaton draws the states that a survey found, and those between them. The
// latter have no key of their own, and are held with their fragment, which
// spans lookAhead levels below its root.
func Automaton(survey []peer.Visit, lookAhead int) string {
	start := &state{}
	for _, visit := range survey {
		s := start.reach(visit.State)
		s.holder = visit.Holder
		s.subscriptions = max(s.subscriptions, visit.Subscriptions)
	}
	d := drawing{lookAhead: lookAhead}
	d.WriteString("digraph automaton {\n\trankdir=LR;\n\tnode [shape=box, style=\"rounded,filled\", fontname=monospace];\n")
	d.draw(start, "", 0, start.holder)
	d.WriteString("}\n")
	return d.String()
}

// reach follows a path such as /a//b from s, adding the states that are missing.
func (s *state) reach(path string) *state {
	if path == "/" {
		return s
	}
	for label := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if s.next == nil {
			s.next = map[string]*state{}
		}
		if s.next[label] == nil {
			s.next[label] = &state{}
		}
		s = s.next[label] // the empty label stands for //
	}
	return s
}

type drawing struct {
	strings.Builder
	lookAhead int
	states    int
}

// draw writes s and all below it, and returns s's number.
func (d *drawing) draw(s *state, path string, depth int, fragmentHolder string) int {
	number := d.states
	d.states++
	loops := strings.HasSuffix(path, "/")
	if depth%(d.lookAhead+1) == 0 && !loops && s.holder != "" {
		fragmentHolder = s.holder
	}
	holder := s.holder
	if holder == "" {
		holder = fragmentHolder
	}
	name := path
	if loops || path == "" {
		name += "/"
	}
	label, border := escape(name)+`\n`+escape(holder), 1
	if s.subscriptions > 0 {
		label, border = label+`\n`+terminal.Count(s.subscriptions, "subscription"), 2
	}
	fmt.Fprintf(d, "\ts%d [label=\"%s\", peripheries=%d, fillcolor=\"%.3f 0.25 1\"];\n", number, label, border, hue(holder))
	if loops {
		fmt.Fprintf(d, "\ts%d -> s%d [label=\"*\"];\n", number, number)
	}
	for _, label := range slices.Sorted(maps.Keys(s.next)) {
		edge, nextDepth := label, depth+1
		if label == "" {
			edge, nextDepth = descendant, depth
		}
		next := d.draw(s.next[label], path+"/"+label, nextDepth, fragmentHolder)
		fmt.Fprintf(d, "\ts%d -> s%d [label=\"%s\"];\n", number, next, escape(edge))
	}
	return number
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)

func escape(text string) string { return quoted.Replace(terminal.Line(text)) }

func hue(holder string) float64 {
	hash := fnv.New32a()
	hash.Write([]byte(holder))
	return float64(hash.Sum32()%360) / 360
}
