package report

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

// WriteCatalogue writes a table, or a line of JSON for each kind.
func WriteCatalogue(w io.Writer, kinds []peer.Kind, json bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, k := range kinds {
		if k.First, k.Last = k.First.UTC(), k.Last.UTC(); json {
			if err := WriteJSON(w, k); err != nil {
				return err
			}
			continue
		}
		if i == 0 {
			fmt.Fprintln(table, "COUNT\tROOT\tAUTHOR\tFIRST\tLAST\tSOURCE")
		}
		fmt.Fprintf(table, "%d\t%s\t%.8s\t%s\t%s\t%s\n",
			k.Count, terminal.Line(k.Root), k.Author, k.First.Format(time.RFC3339), k.Last.Format(time.RFC3339), terminal.Line(cmp.Or(k.Source, "-")))
	}
	return table.Flush()
}
