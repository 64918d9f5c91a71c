// Package automaton is the shared automaton as the ring sees it: states with
// names, cut into fragments, and run on a document's outline.
//
// The automaton is a tree, so a state is named by the path that leads to it,
// such as "/alert//area/*". The start state's name is empty. No element name
// has a slash in it, so two paths never have one name.
//
// With a look-ahead of 2, the trigger /a/b//c/d/e is stored as
//
//	at the key of ""           a transition to /a/b//c
//	at the key of /a/b//c      a transition to /a/b//c/d/e
//	at the key of /a/b//c/d/e  the subscription
//
// The transitions at one key are a fragment. Each is as long as the look-ahead
// allows, and a holder needs nothing but its name to tell whether it is taken.
package automaton

import (
	"strings"

	"example.com/pathcast/nfa/xpath"
)

// Start is the name of the start state.
const Start = ""

// Stations returns the states at which a publish stops on its way along a
// trigger: Start, the root of each later fragment, and the last state.
func Stations(trigger xpath.Path, lookAhead int) []string {
	stations := []string{Start}
	var name strings.Builder
	for i, step := range trigger {
		name.WriteByte('/')
		if step.Descendant {
			name.WriteByte('/')
		}
		name.WriteString(step.Name)
		if depth := i + 1; depth%(lookAhead+1) == 0 || depth == len(trigger) {
			stations = append(stations, name.String())
		}
	}
	return stations
}

// Display returns a state's name as an XPath expression.
func Display(state string) string {
	if state == Start {
		return "/"
	}
	return state
}

// lastStep splits a name, other than Start, into its parent's and the step from there.
func lastStep(state string) (parent string, step xpath.Step) {
	slash := strings.LastIndexByte(state, '/')
	step.Name = state[slash+1:]
	parent, step.Descendant = strings.CutSuffix(state[:max(slash, 0)], "/")
	return parent, step
}

// Ancestors returns the states on the way to one, from its parent back to Start.
func Ancestors(state string) (ancestors []string) {
	for state != Start {
		state, _ = lastStep(state)
		ancestors = append(ancestors, state)
	}
	return ancestors
}
