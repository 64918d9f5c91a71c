package main

import (
	"encoding/json"
	"fmt"
	"io"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer/sim"
)

// reportSim prints a result, and fails if the promise was broken.
func reportSim(console *terminal.Console, r sim.Result, asJSON bool) error {
	for _, finding := range r.Findings {
		console.Notef("the promise was broken: %s", finding)
	}
	if err := printSimResult(console, r, asJSON); err != nil || r.Violations == 0 {
		return err
	}
	return exitStatus(1)
}

func printSimResult(w io.Writer, r sim.Result, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(r)
	}
	verdict := "kept"
	if r.Violations > 0 {
		verdict = fmt.Sprintf("broken %d times", r.Violations)
	}
	overFloor := ""
	if r.FloorBytes > 0 {
		overFloor = fmt.Sprintf(", %.2f times the floor of %d", float64(r.Bytes)/float64(r.FloorBytes), r.FloorBytes)
	}
	_, err := fmt.Fprintf(w, `promise        %s
notifications  %d expected, %d late, %d missed, %d duplicates, %d unwanted, %d out of order
excused        %d on no disk; %d gaps reported
unfinished     %d publishes
latency        %d ms median, %d ms p99
traffic        %d bytes%s
history        %d bytes, for documents of %d
upkeep         %.0f bytes a second for each peer
routing        %.2f hops on average, at most %d links
load           the busiest peer answered %.1f%% of the steps; records: at most %d, %.1f on average
`,
		verdict,
		r.Expected, r.Late, r.Missed, r.Duplicates, r.Unwanted, r.OutOfOrder,
		r.Excused.NoDisk, r.Gaps,
		r.Unfinished,
		r.Latency.P50, r.Latency.P99,
		r.Bytes, overFloor,
		r.HistoryBytes, r.DocumentBytes,
		r.Upkeep,
		r.MeanHops, r.MaxLinks,
		100*r.BusiestShare, r.MaxRecords, r.MeanRecords)
	return err
}
