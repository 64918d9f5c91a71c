// Package figures puts a benchmark's tables and plots into the manual.
package figures

import (
	"fmt"
	"os"
	"strings"
)

// A Table is a header and then rows.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// String returns the table as Markdown.
func (t Table) String() string {
	var text strings.Builder
	for i, row := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|%s\n", strings.Repeat(" --- |", len(row)))
		}
	}
	return text.String()
}

// Put prints the table and, unless page is empty, writes it into that Markdown
// file, between <!-- name --> and <!-- /name -->.
func (t Table) Put(page, name string) error {
	fmt.Printf("\n%v\n", t)
	if page == "" {
		return nil
	}
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	begin, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(text), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no place for the table %s", page, name)
	}
	return os.WriteFile(page, []byte(before+begin+t.String()+end+after), 0o644)
}
