package cli

import (
	"fmt"
	"strings"
	"testing"
)

// Each of the queries fits its own budget, and together they would take every peer seconds.
func TestCostlyQueriesAreTheirOwnersLossAlone(t *testing.T) {
	const costly, cheap = 200, "/r[count(a) = 2000]"
	n := newNetwork(t)
	var queries strings.Builder
	for i := range costly {
		fmt.Fprintf(&queries, "//a[contains(.., 'absent %d')]\n", i)
	}
	n.write("costly.txt", queries.String())
	n.write("both.txt", queries.String()+cheap)
	stranger := n.subscribe(cheap)
	n.subscribe("/r[count(a) = 1]")
	unserved, served := n.subscribe("--queries", "costly.txt"), n.subscribe("--queries", "both.txt")

	// No peer has worked through the queries for their owner, or it would know that none matches.
	n.counts(n.publish("alert.xml", "<r>"+strings.Repeat("<a>twenty bytes of text</a>", 2000)+"</r>"), 3, 0)
	n.prints(stranger, "alert.xml")
	n.lacks(stranger.Stderr(), "undecided")

	n.contains(string(n.prints(served, "alert.xml")[0].Matched), cheap)
	unserved.WaitText(fmt.Sprintf("absent %d", costly-1))
	if undecided := strings.Count(unserved.Stderr(), "undecided"); undecided < costly/2 || undecided == costly {
		t.Errorf("%d of %d queries are undecided", undecided, costly)
	}
}
