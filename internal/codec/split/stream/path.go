package stream

import (
	"regexp"
	"strings"
)

// A plainPath is a union of paths that have only element names, *, / and //.
// It compares local names alone, so it says where the query could select.
type plainPath struct {
	steps []step // of all paths, each followed by a place for its end
	start places
	ends  places
}

// places is a set of positions in plainPath.steps.
type places uint64

type step struct {
	descendant bool
	local      string
}

const nameTest = `(?:\*|[^\s/|\[\]()@:*$=<>!+,'".\d-][^\s/|\[\]()@:*$=<>!+,'"]*)`

var stepPattern = regexp.MustCompile(`^\s*(//?)\s*(?:` + nameTest + `:)?(` + nameTest + `)\s*`)

func parsePlainPath(text string) (path plainPath, ok bool) {
	for rest := range strings.SplitSeq(text, "|") {
		if rest = strings.TrimSpace(rest); !strings.HasPrefix(rest, "/") {
			rest = "/" + rest // a query begins at the document node
		}
		path.start |= 1 << len(path.steps)
		for rest != "" {
			match := stepPattern.FindStringSubmatch(rest)
			if match == nil {
				return path, false
			}
			path.steps = append(path.steps, step{descendant: match[1] == "//", local: match[2]})
			rest = rest[len(match[0]):]
		}
		path.ends |= 1 << len(path.steps)
		path.steps = append(path.steps, step{})
	}
	return path, len(path.steps) <= 64
}

// enter moves from the places of an element to those of its child.
func (p plainPath) enter(parent places, local string) (child places) {
	for i, step := range p.steps {
		if parent&(1<<i) == 0 {
			continue
		}
		if step.descendant {
			child |= 1 << i
		}
		if step.local == "*" || step.local == local {
			child |= 1 << (i + 1)
		}
	}
	return child
}
