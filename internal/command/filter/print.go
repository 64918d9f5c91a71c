package filter

import (
	"fmt"
	"strings"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xpath"
)

type printer struct {
	*filter
	Summary
	warned map[place]bool // a warning is given for the first file that shows it
}

type place struct {
	query        nfa.ID
	line, column int
}

// A line is what --json prints for a file.
type line struct {
	Document   string   `json:"document"`
	Matched    []int    `json:"matched,omitzero"`
	OverBudget []int    `json:"over_budget,omitempty"`
	Mended     []string `json:"mended,omitempty"`
	Error      string   `json:"error,omitempty"`
}

func (p *printer) print(name string, o outcome) error {
	p.Matched = p.Matched || len(o.Matched) > 0
	p.Failed = p.Failed || o.err != nil || len(o.OverBudget) > 0
	shown := terminal.Line(name)
	p.printNotes(shown, o)
	if p.JSON {
		l := line{Document: name, Mended: o.mended}
		if o.err != nil {
			l.Error = o.err.Error()
		} else {
			l.Matched, l.OverBudget = p.numbers(o.Matched), p.numbers(o.OverBudget)
		}
		return report.WriteJSON(p.Results, l)
	}
	var text strings.Builder
	for _, id := range o.Matched {
		fmt.Fprintf(&text, "%s:%d: %s\n", shown, p.queries[id].Number, terminal.Line(p.queries[id].String()))
	}
	_, err := fmt.Fprint(p.Results, text.String())
	return err
}

func (p *printer) numbers(ids []nfa.ID) []int {
	numbers := make([]int, len(ids))
	for i, id := range ids {
		numbers[i] = p.queries[id].Number
	}
	return numbers
}

func (p *printer) printNotes(name string, o outcome) {
	if o.err != nil {
		fmt.Fprintf(p.Notes, "pathcast: %s: %s\n", name, terminal.Line(o.err.Error()))
	}
	if len(o.mended) > 0 {
		fmt.Fprintf(p.Notes, "warning: %s: %s\n", name, report.Mended(o.mended))
	}
	for _, id := range o.OverBudget {
		fmt.Fprintf(p.Notes, "pathcast: %s: query %d: %v\n", name, p.queries[id].Number, xpath.ErrBudget)
	}
	for _, w := range o.warnings {
		if at := (place{w.query, w.Line, w.Column}); !p.warned[at] {
			p.warned[at] = true
			fmt.Fprintf(p.Notes, "warning: %s: %s\n", name, p.queries[w.query].Show(w.Warning))
		}
	}
	for _, w := range o.deadEnds {
		fmt.Fprintf(p.Notes, "no match: %s: %s\n", name, p.queries[w.query].Show(w.Warning))
	}
}
