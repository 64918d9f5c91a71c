package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const costly, cheap = 200, "/r[count(a) = 2000]"

var manyElements = "<r>" + strings.Repeat("<a>twenty bytes of text</a>", 2000) + "</r>"

// Each of these fits its own budget, and together they would take every peer seconds.
func costlyQueries() string {
	var queries strings.Builder
	for i := range costly {
		fmt.Fprintf(&queries, "//a[contains(.., 'absent %d')]\n", i)
	}
	return queries.String()
}

func TestCostlyQueriesAreTheirOwnersLossAlone(t *testing.T) {
	n := newNetwork(t)
	n.write("costly.txt", costlyQueries())
	n.write("both.txt", costlyQueries()+cheap)
	stranger := n.subscribe(cheap)
	n.subscribe("/r[count(a) = 1]")
	unserved, served := n.subscribe("--queries", "costly.txt"), n.subscribe("--queries", "both.txt")

	// No peer has worked through the queries for their owner, or it would know that none matches.
	n.counts(n.publish("alert.xml", manyElements), 3, 0)
	n.prints(stranger, "alert.xml")
	n.lacks(stranger.Stderr(), "undecided")

	n.contains(string(n.prints(served, "alert.xml")[0].Matched), cheap)
	unserved.WaitText(fmt.Sprintf("absent %d", costly-1))
	if undecided := strings.Count(unserved.Stderr(), "undecided"); undecided < costly/2 || undecided == costly {
		t.Errorf("%d of %d queries are undecided", undecided, costly)
	}
}

// BenchmarkAlertBesideCostlyQueries times five alerts from the start of publish until a stranger has printed them.
func BenchmarkAlertBesideCostlyQueries(b *testing.B) {
	delay := func(othersQueries string) time.Duration {
		n := startNetwork(b)
		n.write("queries.txt", othersQueries)
		n.write("alert.xml", manyElements)
		stranger := n.subscribe(cheap)
		defer n.subscribe("--queries", "queries.txt").Kill()
		start := time.Now()
		n.start("publish", "alert.xml", "alert.xml", "alert.xml", "alert.xml", "alert.xml")
		stranger.WaitLines(5)
		return time.Since(start)
	}
	var without, with time.Duration
	for b.Loop() {
		without, with = without+delay("/other"), with+delay(costlyQueries())
	}
	b.ReportMetric(with.Seconds()/float64(b.N), "s/alerts")
	b.ReportMetric(float64(with)/float64(without), "÷without")
}
