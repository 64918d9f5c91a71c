// Package queryfile reads the queries that a command is given: --queries, --ns, --var and arguments.
package queryfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/width"

	"example.com/pathcast/internal/codec/querylist"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xpath"
)

// mostReported bounds the mistakes, and the warnings, that one run prints.
const mostReported = 20

// Flags are the flags that every command with queries shares.
type Flags struct {
	File     string
	Bindings []string
	Values   []string
}

// Register adds --queries, --ns and --var.
func (f *Flags) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.File, "queries", "", "read queries from `FILE`, one a line; blank lines and lines that start with # are skipped; or the page's export")
	flags.StringArrayVar(&f.Bindings, "ns", nil, "bind a prefix for the queries, as `PREFIX=URI`; may be repeated")
	flags.StringArrayVar(&f.Values, "var", nil, "give the queries' $NAME a text, as `NAME=VALUE`; may be repeated")
}

// A Query is a compiled query and where it came from.
type Query struct {
	*xpath.Query
	Number int // its line in the file, or its place in an export; arguments are numbered after the last

	file   string // empty unless Number is a line
	indent int
}

// Namespaces returns the bindings of --ns.
func (f *Flags) Namespaces() (map[string]string, error) {
	return querylist.ParseBindings("--ns", f.Bindings)
}

// Variables returns the values of --var.
func (f *Flags) Variables() (map[string]any, error) {
	return querylist.ParseVariables("--var", f.Values)
}

// Load compiles the queries of the file, which is stdin if it is named "-", and then the
// arguments. Its error, which is safe to print on a terminal, shows each mistake at its place.
func (f *Flags) Load(stdin io.Reader, arguments []string) ([]Query, error) {
	namespaces, err := f.Namespaces()
	if err != nil {
		return nil, err
	}
	variables, err := f.Variables()
	if err != nil {
		return nil, err
	}
	l := loader{namespaces: namespaces, variables: variables}
	if f.File != "" {
		if err := l.readFile(f.File, stdin); err != nil {
			return nil, err
		}
	}
	for _, text := range arguments {
		l.number++
		l.add(text, namespaces, Query{Number: l.number})
	}
	return l.queries, errors.Join(l.mistakes...)
}

// Compile compiles one expression with the prefixes and variables of the flags.
func (f *Flags) Compile(text string) (*xpath.Query, error) {
	queries, err := (&Flags{Bindings: f.Bindings, Values: f.Values}).Load(nil, []string{text})
	if err != nil {
		return nil, err
	}
	return queries[0].Query, nil
}

type loader struct {
	namespaces map[string]string
	variables  map[string]any
	number     int
	queries    []Query
	mistakes   []error
}

func (l *loader) readFile(name string, stdin io.Reader) error {
	input := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	list, err := querylist.Read(input)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, entry := range list.Entries {
		if len(l.mistakes) >= mostReported {
			break
		}
		if list.Export {
			namespaces := maps.Clone(l.namespaces)
			maps.Copy(namespaces, entry.Namespaces) // an entry's own bindings overrule --ns
			l.add(entry.XPath, namespaces, Query{Number: entry.Number})
		} else {
			l.add(entry.XPath, l.namespaces, Query{Number: entry.Number, file: name, indent: entry.Indent})
		}
	}
	l.number = list.Length
	return nil
}

func (l *loader) add(text string, namespaces map[string]string, q Query) {
	var err error
	if q.Query, err = xpath.CompileWith(text, namespaces, l.variables); err == nil {
		l.queries = append(l.queries, q)
		return
	}
	if e, ok := errors.AsType[*xpath.Error](err); ok {
		err = errors.New(q.show(text, xpath.Warning{Line: e.Line, Column: e.Column, Length: e.Length, Cause: e.Cause}))
	}
	l.mistakes = append(l.mistakes, err)
}

// SharedNamespaces returns one set of bindings under which every query keeps its meaning.
func SharedNamespaces(queries []Query) (map[string]string, error) {
	shared := map[string]string{}
	for _, q := range queries {
		maps.Copy(shared, q.Namespaces())
	}
	if len(shared) == 0 {
		return shared, nil
	}
	for _, q := range queries {
		if again, err := xpath.CompileWith(q.String(), shared, q.Variables()); err != nil || !maps.Equal(again.Namespaces(), q.Namespaces()) {
			return nil, fmt.Errorf("query %d uses a prefix that another query binds differently; rename it in one of them", q.Number)
		}
	}
	return shared, nil
}

// Warn prints the warnings that the queries have on any document.
func Warn(w io.Writer, queries []Query) {
	printed := 0
	for _, q := range queries {
		for _, warning := range q.Warnings(nil) {
			if printed++; printed > mostReported {
				fmt.Fprintln(w, "warning: there are more warnings than these")
				return
			}
			fmt.Fprintln(w, "warning:", q.Show(warning))
		}
	}
}

// Show returns a remark with the query's line under it and its place marked, safe for a terminal.
func (q Query) Show(remark xpath.Warning) string { return q.show(q.String(), remark) }

func (q Query) show(text string, remark xpath.Warning) string {
	place := fmt.Sprintf("query %d: line %d, column %d", q.Number, remark.Line, remark.Column)
	if q.file != "" {
		place = fmt.Sprintf("%s: line %d, column %d", q.file, q.Number, q.indent+remark.Column)
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(text), "\n")
	return terminal.Line(place+": "+remark.Cause) + "\n" + underline([]rune(lines[remark.Line-1]), remark.Column-1, remark.Length)
}

// underline shows the part of a line around a place, with marks below the place.
func underline(line []rune, start, length int) string {
	const margin = 50
	end := min(start+min(length, margin), len(line))
	before, marked, after := line[max(start-margin, 0):start], line[start:end], line[end:min(end+margin, len(line))]
	return "  " + terminal.Line(string(before)+string(marked)+string(after)) + "\n" +
		"  " + strings.Repeat(" ", cells(before)) + strings.Repeat("^", max(cells(marked), 1))
}

// cells returns how many columns of a terminal the text takes.
func cells(text []rune) (n int) {
	for _, r := range terminal.Line(string(text)) {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}
