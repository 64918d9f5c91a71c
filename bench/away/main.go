// Command away measures, with real processes, what absent members cost those who
// are there, and writes the tables of docs/performance/away.md. It fails where
// a document is missed or a figure is past its limit. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/bench/internal/figures"
	"example.com/pathcast/internal/harness/browsertest"
)

var page = flag.String("page", "../docs/performance/away.md", "the page to update; empty only prints")

func main() {
	browsertest.Patience = 10 * time.Minute
	browsertest.Program("Away", func(t *testing.T) {
		for _, scene := range []struct {
			name    string
			measure func(network) figures.Table
		}{{"absentees", absentees}, {"restarts", restarts}, {"visit", visit}} {
			t.Run(scene.name, func(t *testing.T) {
				n := newNetwork(t)
				n.must(scene.measure(n).Put(*page, scene.name))
			})
		}
	})
}

// absentees has twenty subscribers away while 29 MB are published.
func absentees(n network) figures.Table {
	const away, documents, memoryLimit = 20, 29, 150 * megabyte
	keeper, live := n.keeper(), n.subscribe("live", "--json", "/a")
	for i := range away {
		n.subscribe(fmt.Sprint(i), "/a").Interrupt()
	}
	n.writeNoise("large", "a", documents)
	publisher := n.start("publish", "--json", "--data", "publisher", "large", "-")
	for _, receipt := range publisher.WaitLines(documents) {
		if !strings.Contains(receipt, fmt.Sprintf(`"delivered":1,"stored":%d`, away)) {
			n.Errorf("a receipt is %s", receipt)
		}
	}
	table := figures.Table{{"peer", "most memory (MB)", "data folder (MB)"}}
	add := func(name string, p *browsertest.Process, folder string) {
		peak := n.memory(p, "VmHWM")
		if table.Add(name, megabytes(peak), megabytes(n.size(folder))); peak > memoryLimit {
			n.Errorf("%s took %s MB of memory", name, megabytes(peak))
		}
	}
	add("the publisher", publisher, "publisher")
	publisher.Interrupt()
	n.subscribe("newcomer", "/b").Interrupt()

	var returned []*browsertest.Process
	for i := range away {
		returned = append(returned, n.start("subscribe", "--data", fmt.Sprint(i), "--exec", "echo got"))
	}
	largest := 0
	for i, p := range returned {
		browsertest.Eventually(n, func() error {
			if got := strings.Count(p.Stdout()+p.Stderr(), "got\n"); got != documents {
				return fmt.Errorf("absentee %d has %d documents", i, got)
			}
			return nil
		})
		if n.memory(p, "VmHWM") > n.memory(returned[largest], "VmHWM") {
			largest = i
		}
	}
	live.WaitLines(documents)
	add("the keeper", keeper, "keeper")
	add("the subscriber that stayed", live, "live")
	add("the largest of those that returned", returned[largest], fmt.Sprint(largest))
	return table
}

// restarts kills a subscriber without storage again and again.
func restarts(n network) figures.Table {
	const runs, queries, forgottenAfter, collectedAfter = 7, 10_000, 2 * time.Minute, 150 * time.Second
	keeper := n.keeper()
	n.writeQueries("queries.txt", queries)
	table := figures.Table{{"when", "the keeper's memory (MB)", "a publish (s)", "subscribers that it counts"}}
	add := func(when string) (matched int) {
		cost := n.publishItem(keeper)
		table.Add(when, megabytes(n.memory(keeper, "RssAnon")), seconds(cost.time), fmt.Sprint(cost.matched))
		return cost.matched
	}
	var subscriber *browsertest.Process
	for run := range runs {
		if subscriber != nil {
			subscriber.Kill()
		}
		subscriber = n.start("subscribe", "--queries", "queries.txt")
		if subscriber.WaitText("subscribed\n"); run == 0 {
			add("the first run")
		}
	}
	add("after six restarts")
	time.Sleep(forgottenAfter)
	if matched := add("two minutes later"); matched != 1 {
		n.Errorf("%d subscribers are counted, and one lives", matched)
	}
	time.Sleep(collectedAfter)
	add("after 150 s more")
	return table
}

// visit publishes one file from a new state folder, into an empty network and into a full one.
func visit(n network) figures.Table {
	const queries, items, large, rounds = 100_000, 10_000, 64, 5
	type scene struct {
		network
		name    string
		members []*browsertest.Process
		costs   []cost
	}
	open := func(n network, name string, queries int) *scene {
		n.writeQueries("queries.txt", queries)
		return &scene{network: n, name: name, members: []*browsertest.Process{n.keeper(), n.subscribe("subscriber", "--queries", "queries.txt")}}
	}
	empty, full := open(newNetwork(n.T), "one subscription, no history", 1), open(n, "100,000 subscriptions, full history", queries)
	var feed strings.Builder
	for i := range items {
		fmt.Fprintf(&feed, "<entry><title>Entry %d</title></entry>", i)
	}
	n.write("feed.xml", "<feed>"+feed.String()+"</feed>")
	n.writeNoise("large", "noise", large)
	n.run("publish", "--no-data", "--each", "/feed/entry", "feed.xml")
	n.run("publish", "--no-data", "large")
	n.waitIdle(full.members...)
	for range rounds {
		for _, s := range []*scene{empty, full} {
			s.costs = append(s.costs, s.publishItem(s.members...))
		}
	}

	table := figures.Table{{"network", "time (s)", "CPU time of all (s)", "sent by all (kB)", "state folder (kB)"}}
	median := func(s *scene) cost {
		slices.SortFunc(s.costs, func(a, b cost) int { return int(a.time - b.time) })
		c := s.costs[rounds/2]
		table.Add(s.name, seconds(c.time), seconds(c.cpu), fmt.Sprint(c.sent/1000), fmt.Sprint(c.stored/1000))
		return c
	}
	if least, most := median(empty), median(full); most.time > 2*least.time || most.stored > 2*least.stored {
		n.Error("the publish into the full network costs more than twice as much")
	}
	return table
}

const megabyte = 1_000_000

func megabytes(bytes int) string     { return fmt.Sprint((bytes + megabyte/2) / megabyte) }
func seconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()) }
