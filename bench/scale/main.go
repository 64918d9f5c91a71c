// Command scale measures the network in the simulator, from 10 to 10,000 peers,
// and writes the tables and plots of docs/performance/network.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"example.com/pathcast/bench/internal/figures"
)

var (
	shared  = flag.String("shared", "../../shared", "the folder of public test data")
	page    = flag.String("page", "../docs/performance/network.md", "the page to update; empty only prints")
	usual   = flag.Int("peers", 1000, "the size of network for all but the series of sizes")
	only    = flag.String("only", "", "measure only this table: churn, geometry, keywords, look-ahead, work or sizes")
	largest = flag.Int("largest", 10_000, "the end of the series of sizes")
)

var modes = []string{"recursive", "iterative"}

func main() {
	flag.Parse()
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func measure() error {
	scratch, err := os.MkdirTemp("", "pathcast-scale")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r, err := newRunner(*shared, scratch)
	if err != nil {
		return err
	}
	parts := map[string]func(*runner) error{
		"churn": underChurn, "geometry": byGeometry, "look-ahead": byLookAhead, "work": byWork, "keywords": byKeywords, "sizes": bySize,
	}
	if *only != "" {
		if parts[*only] == nil {
			return fmt.Errorf("there is no table %q", *only)
		}
		return parts[*only](r)
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if err := parts[name](r); err != nil {
			return err
		}
	}
	return nil
}

func calm() setting { return setting{peers: *usual, lookAhead: 2, mode: modes[0]} }

// put writes a table unless a run has failed.
func (r *runner) put(table figures.Table, name string) error {
	if r.err != nil {
		return r.err
	}
	return table.Put(*page, name)
}

func bySize(r *runner) error {
	table := figures.Table{{
		"peers", "missed ÷ expected", "bytes ÷ floor", "history's copies", "mean hops", "latency p50, p99 (ms)", "iterative p50 (ms)",
		"upkeep (B/s a peer)", "most links", "CPU time (s)", "memory (MB)",
	}}
	plot := newPlot("peers")
	plot.Logarithmic = true
	ideal := figures.Line{Name: "log₁₆ N"}
	for _, peers := range []int{10, 30, 100, 300, 1000, 10_000} {
		if peers > *largest {
			break
		}
		s := calm()
		s.peers = peers
		m, iterative := plot.add(r, s, float64(peers))
		table.Add(fmt.Sprint(peers), fmt.Sprintf("%d ÷ %d", m.Missed, m.Expected), fmt.Sprintf("%.2f", m.overFloor()),
			fmt.Sprintf("%.1f", float64(m.HistoryBytes)/float64(m.DocumentBytes)),
			fmt.Sprintf("%.2f", m.MeanHops), fmt.Sprintf("%d, %d", m.Latency.P50, m.Latency.P99), fmt.Sprint(iterative.Latency.P50),
			fmt.Sprintf("%.0f", m.Upkeep), fmt.Sprint(m.MaxLinks), fmt.Sprintf("%.1f", m.cpu.Seconds()), fmt.Sprint(m.peakBytes/1e6))
		ideal.Points = append(ideal.Points, [2]float64{float64(peers), math.Log(float64(peers)) / math.Log(16)})
	}
	plot.Panels[1].Lines = append(plot.Panels[1].Lines, ideal)
	return cmp.Or(r.put(table, "sizes"), plot.save(r, "network-peers.svg"))
}

func byLookAhead(r *runner) error {
	table := figures.Table{{
		"look-ahead", "bytes ÷ floor", "latency p50 (ms)", "÷ that of l = 0", "iterative p50 (ms)", "recursive ÷ iterative", "mean records a peer",
	}}
	plot := newPlot("look-ahead l")
	s := calm()
	s.lookAhead = 0
	stepwise := r.run(s)
	for s.lookAhead = range 4 {
		m, iterative := plot.add(r, s, float64(s.lookAhead))
		against := func(other measurement) string {
			return fmt.Sprintf("%.2f", float64(m.Latency.P50)/float64(other.Latency.P50))
		}
		table.Add(fmt.Sprint(s.lookAhead), fmt.Sprintf("%.2f", m.overFloor()), fmt.Sprint(m.Latency.P50), against(stepwise),
			fmt.Sprint(iterative.Latency.P50), against(iterative), fmt.Sprintf("%.0f", m.MeanRecords))
	}
	return cmp.Or(r.put(table, "look-ahead"), plot.save(r, "network-look-ahead.svg"))
}

func byGeometry(r *runner) error {
	table := figures.Table{{
		"peers", "geometry", "missed ÷ expected", "mean hops", "traffic (MB)", "bytes ÷ floor", "latency p50, p99 (ms)", "upkeep (B/s a peer)", "most links",
	}}
	for _, peers := range []int{*usual / 10, *usual} {
		for _, geometry := range []string{"pastry", "chord"} {
			s := calm()
			s.peers, s.extra = peers, "--geometry "+geometry
			m := r.run(s)
			table.Add(fmt.Sprint(peers), geometry, fmt.Sprintf("%d ÷ %d", m.Missed, m.Expected), fmt.Sprintf("%.2f", m.MeanHops),
				fmt.Sprintf("%.1f", float64(m.Bytes)/1e6), fmt.Sprintf("%.2f", m.overFloor()),
				fmt.Sprintf("%d, %d", m.Latency.P50, m.Latency.P99), fmt.Sprintf("%.0f", m.Upkeep), fmt.Sprint(m.MaxLinks))
		}
	}
	return r.put(table, "geometry")
}

func byWork(r *runner) error {
	table := figures.Table{{
		"work", "missed ÷ expected", "traffic (MB)", "bytes ÷ floor", "busiest peer's share of steps", "most records on a peer", "mean", "most ÷ mean",
	}}
	rounds, nitf := calm(), calm()
	rounds.extra, nitf.work = "--rounds 5", "nitf"
	add := func(name string, m measurement) {
		table.Add(name, fmt.Sprintf("%d ÷ %d", m.Missed, m.Expected), fmt.Sprintf("%.0f", float64(m.Bytes)/1e6),
			fmt.Sprintf("%.2f", m.overFloor()), fmt.Sprintf("%.4f", m.BusiestShare),
			fmt.Sprint(m.MaxRecords), fmt.Sprintf("%.0f", m.MeanRecords), fmt.Sprintf("%.0f", float64(m.MaxRecords)/m.MeanRecords))
	}
	add("the corpus, `--rounds 5`", r.run(rounds))
	add("nitf-bench, 100,000 predicate queries", r.run(nitf))
	return r.put(table, "work")
}

func byKeywords(r *runner) error {
	table := figures.Table{{
		"peers", "subscriptions", "missed ÷ expected", "KB a publish", "bytes ÷ floor", "busiest peer's share of steps", "of bytes", "most records on a peer", "mean",
	}}
	const items = 174
	for _, size := range []struct{ peers, keywords int }{{12, fewKeywords}, {*usual, fewKeywords}, {*usual, allKeywords}} {
		s := calm()
		s.peers, s.work = size.peers, keywordWork(size.keywords)
		m := r.run(s)
		table.Add(fmt.Sprint(s.peers), fmt.Sprint(size.keywords), fmt.Sprintf("%d ÷ %d", m.Missed, m.Expected), fmt.Sprintf("%.1f", float64(m.Bytes)/items/1e3),
			fmt.Sprintf("%.1f", m.overFloor()), fmt.Sprintf("%.3f", m.BusiestShare), fmt.Sprintf("%.3f", m.BusiestTraffic),
			fmt.Sprint(m.MaxRecords), fmt.Sprintf("%.0f", m.MeanRecords))
	}
	return r.put(table, "keywords")
}

func underChurn(r *runner) error {
	table := figures.Table{{
		"faults", "missed ÷ expected", "missed while up", "on no disk", "late", "gaps reported",
		"latency p50, p99 (ms)", "bytes ÷ floor", "history's traffic (MB)", "upkeep (B/s a peer)",
	}}
	s := calm()
	for _, s.extra = range []string{"--session 10m --duration 30m", "--crash 0.3", "--session 84s --duration 10m"} {
		m := r.run(s)
		table.Add("`"+s.extra+"`", fmt.Sprintf("%d ÷ %d", m.Missed, m.Expected), fmt.Sprint(m.MissedWhileUp),
			fmt.Sprint(m.Excused.NoDisk), fmt.Sprint(m.Late), fmt.Sprint(m.Gaps),
			fmt.Sprintf("%d, %d", m.Latency.P50, m.Latency.P99), fmt.Sprintf("%.2f", m.overFloor()),
			fmt.Sprintf("%.0f", float64(m.HistoryBytes)/1e6), fmt.Sprintf("%.0f", m.Upkeep))
	}
	return r.put(table, "churn")
}

// A costPlot shows traffic, hops and latency, each for both modes.
type costPlot struct{ figures.Plot }

func newPlot(axis string) *costPlot {
	plot := &costPlot{figures.Plot{Axis: axis}}
	for _, title := range []string{"bytes ÷ floor", "mean hops", "median latency (ms)"} {
		plot.Panels = append(plot.Panels, figures.Panel{Title: title, Lines: []figures.Line{{Name: modes[0]}, {Name: modes[1]}}})
	}
	return plot
}

// add runs a setting in both modes, and plots it at x.
func (p *costPlot) add(r *runner, s setting, x float64) (recursive, iterative measurement) {
	p.Ticks = append(p.Ticks, x)
	var both [2]measurement
	for mode := range both {
		s.mode = modes[mode]
		m := r.run(s)
		for panel, y := range []float64{m.overFloor(), m.MeanHops, float64(m.Latency.P50)} {
			line := &p.Panels[panel].Lines[mode]
			line.Points = append(line.Points, [2]float64{x, y})
		}
		both[mode] = m
	}
	return both[0], both[1]
}

func (p *costPlot) save(r *runner, name string) error {
	switch {
	case r.err != nil || *page == "":
		return r.err
	case len(p.Ticks) < 2:
		return errors.New("a plot needs two points")
	}
	return p.Save(filepath.Join(filepath.Dir(*page), name))
}
