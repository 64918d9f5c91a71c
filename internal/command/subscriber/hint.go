package subscriber

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

// rootStep finds the name with which a plain path from the root begins.
var rootStep = regexp.MustCompile(`^\s*/(?:[\pL_][\pL\pN_.-]*:)?([\pL_][\pL\pN_.-]*)\s*(?:$|[/\[])`)

const maxNamed = 5

// Hint tells of queries for a root element that nothing in a history with documents has.
func Hint(ctx context.Context, p *peer.Peer, queries []peer.Query, console *terminal.Console) {
	var wanted, kept []string
	for _, q := range queries {
		if name := rootStep.FindStringSubmatch(q.XPath); name != nil && !strings.Contains(q.XPath, "|") && !strings.Contains(q.XPath, " or /") {
			wanted = append(wanted, name[1])
		}
	}
	if len(wanted) == 0 {
		return
	}
	catalogue, err := p.Catalogue(ctx)
	if err != nil || catalogue.Partial || len(catalogue.Kinds) == 0 {
		return
	}
	for _, kind := range catalogue.Kinds {
		kept = append(kept, kind.Root)
	}
	slices.Sort(kept)
	slices.Sort(wanted)
	kept = slices.Compact(kept)
	missing := slices.DeleteFunc(slices.Compact(wanted), func(root string) bool { _, found := slices.BinarySearch(kept, root); return found })
	if len(missing) > 0 {
		console.Notef("hint: no kept document has the root element %s; those kept have %s (pathcast catalogue lists them)", some(missing), some(kept))
	}
}

func some(roots []string) string {
	list := "<" + strings.Join(roots[:min(len(roots), maxNamed)], ">, <") + ">"
	if len(roots) > maxNamed {
		list += " and others"
	}
	return list
}
