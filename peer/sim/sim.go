// Package sim puts many Pathcast peers on a simulated network, and checks from
// outside that they keep the promise: each matching document once, in its
// publisher's order.
//
// The peers are the production core, and speak the real encoding. Links, disks,
// clocks and the signaling server are models. Everything follows from one seed,
// so the same Config always gives the same Result.
package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/core/overlay/chord"
	"example.com/pathcast/peer/internal/core/overlay/pastry"
)

// Config describes a run.
type Config struct {
	Peers int
	// Keepers is how many of the peers are keepers. Session and Presence spare them.
	Keepers int
	Seed    uint64

	// Queries are dealt round the peers: query i goes to peer i mod Peers.
	Queries []string
	// Namespaces binds prefixes for all the queries.
	Namespaces map[string]string
	// Variables gives values to those of all the queries.
	Variables map[string]any
	// Documents are each published Rounds times from a random peer, evenly
	// over Duration of simulated time.
	Documents []Document
	Rounds    int
	Duration  time.Duration

	// Iterative makes publishers send every step themselves.
	Iterative bool
	// LookAhead is the depth of the automaton's fragments. Networks default to 2.
	LookAhead int
	// Geometry is Pastry unless it is set.
	Geometry Geometry

	// Session is the median time before a peer crashes, to return after about a
	// minute with its storage. Zero means never.
	Session time.Duration
	// Crash is the share of the peers that dies at once, for good, halfway.
	Crash float64
	// Presence is the share of the time for which each peer is there, in visits
	// whose median is Session, or a minute. Zero means always.
	Presence float64
	// Days pass during Duration, in leaps that cost no simulated time.
	Days int
	// Bandwidth is what each peer can send, in bytes a second. Zero means no limit.
	Bandwidth int
	// Faults adds a mix of every other fault that the simulator knows.
	Faults bool

	directoryAt int // lets tests have a directory in a ring that is quick to simulate

	// Log, if set, is told of every fault, publish, receipt and notification.
	Log io.Writer
	// Trace lists the peers, from 0, whose decoded messages also go to Log.
	Trace []int
}

// A Geometry chooses the overlay's long links, and which of them leads towards a key.
type Geometry string

// The geometries. Real networks have Pastry's.
const (
	Pastry Geometry = "pastry"
	Chord  Geometry = "chord"
)

var geometries = map[Geometry]core.Geometry{Pastry: pastry.Geometry{}, Chord: chord.Geometry{}}

// A Document is an XML file to publish.
type Document struct {
	Name string
	Data []byte
}

// Result is what a run delivered, and what that cost.
type Result struct {
	// Expected counts the matching (publish, subscriber) pairs, but for
	// subscribers dead for good and publishes with no receipt.
	Expected int `json:"expected"`
	// Missed counts the expected pairs that never arrived, excused or not.
	Missed     int `json:"missed"`
	Duplicates int `json:"duplicates"`
	Unwanted   int `json:"unwanted"`
	OutOfOrder int `json:"out_of_order"`
	// Late counts the notifications that were marked so.
	Late int `json:"late"`
	// Unfinished counts the publishes of living peers that have no receipt.
	Unfinished int `json:"unfinished"`

	// MeanHops is taken over the messages routed by key.
	MeanHops float64 `json:"mean_hops"`
	Latency  Latency `json:"latency_ms"`
	// Bytes is all that publishes put on any link.
	Bytes int64 `json:"bytes"`
	// HistoryBytes is all that keeping documents and catching up put on any link. Bytes leaves it out.
	HistoryBytes int64 `json:"history_bytes"`
	// DocumentBytes is one compressed copy of each publish.
	DocumentBytes int64 `json:"document_bytes"`
	// FloorBytes is one compressed copy for each expected pair.
	FloorBytes int64 `json:"floor_bytes"`
	// BusiestShare is the largest share of the steps that one peer answered.
	BusiestShare float64 `json:"busiest_share"`
	// BusiestTraffic is the largest share of Bytes that one peer sent.
	BusiestTraffic float64 `json:"busiest_traffic"`
	// Upkeep is all other traffic during Config.Duration, in bytes a second for
	// each running peer.
	Upkeep   float64 `json:"upkeep_bytes_per_peer_second"`
	MaxLinks int     `json:"max_links"`

	// MaxRecords and MeanRecords count what one peer holds at the end.
	MaxRecords  int     `json:"max_records"`
	MeanRecords float64 `json:"mean_records"`

	// MissedWhileUp is the part of Missed whose subscriber stayed up from the
	// publish until its receipt.
	MissedWhileUp int `json:"missed_while_up"`
	// Excused is the part of Missed that lies where the promise ends.
	Excused Excused `json:"excused"`
	// Gaps counts the gaps that subscribers reported.
	Gaps int `json:"gaps"`
	// Violations counts the breaches of the promise, and Findings describes the
	// first of them.
	Violations int      `json:"violations"`
	Findings   []string `json:"findings,omitempty"`
}

// Latency is the time in milliseconds from the call to publish until a present
// subscriber has the document in its inbox.
type Latency struct {
	P50 int64 `json:"p50"`
	P99 int64 `json:"p99"`
}

// Excused counts misses by the reason for which the promise does not cover them.
type Excused struct {
	// NoDisk: every disk that had the document is gone, or has dropped it for its age or for room.
	NoDisk int `json:"no_disk"`
}

// Run simulates a network until it has come to rest. A broken promise is part of the
// Result; an error means that the run could not be made.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if err := cfg.validate(); err != nil {
		return Result{}, err
	}
	answers, err := newOracle(ctx, cfg)
	if err != nil {
		return Result{}, err
	}
	return newWorld(cfg, answers).play(ctx)
}

const (
	maxPeers = 100_000
	maxDays  = 3650
)

func (cfg Config) validate() error {
	switch {
	case cfg.Peers < 1 || cfg.Peers > maxPeers:
		return fmt.Errorf("the number of peers must be from 1 to %d", maxPeers)
	case cfg.Keepers < 0 || cfg.Keepers > cfg.Peers:
		return errors.New("the number of keepers must be from 0 to the number of peers")
	case cfg.Rounds < 1:
		return errors.New("the number of rounds must be at least 1")
	case cfg.Duration < time.Millisecond:
		return errors.New("the duration must be at least 1ms")
	case cfg.LookAhead < 0 || cfg.LookAhead > math.MaxUint8:
		return fmt.Errorf("the look-ahead must be from 0 to %d", math.MaxUint8)
	case cfg.Geometry != "" && geometries[cfg.Geometry] == nil:
		return fmt.Errorf("the geometry is %s or %s, not %q", Pastry, Chord, cfg.Geometry)
	case cfg.Session != 0 && cfg.Session < time.Second:
		return errors.New("the median session must be at least 1s")
	case !(cfg.Crash >= 0 && cfg.Crash < 1):
		return errors.New("the share of peers to crash must be at least 0 and less than 1")
	case !(cfg.Presence >= 0 && cfg.Presence < 1):
		return errors.New("the share of time that a peer is present must be at least 0 and less than 1")
	case cfg.Days < 0 || cfg.Days > maxDays:
		return fmt.Errorf("the number of days must be from 0 to %d", maxDays)
	case cfg.Bandwidth < 0:
		return errors.New("the bandwidth must not be negative")
	}
	for _, index := range cfg.Trace {
		if index < 0 || index >= cfg.Peers {
			return fmt.Errorf("cannot trace peer %d: peers are numbered from 0 to %d", index, cfg.Peers-1)
		}
	}
	return nil
}
