// Package job does the core's heavy work: parsing, compressing, signing and
// matching. A job carries all that it needs, so it can run on any goroutine or
// in a browser's Worker, and in any order.
package job

import (
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Job QuerySet Change Result Problem

// Kind says what a job does.
type Kind uint8

// The kinds of job.
const (
	// Prepare checks Document, and packs and signs it into Envelope.
	Prepare Kind = iota
	// Decide finds who may want Envelope.Body, with Meta, by Set or, without one, by Queries. Each
	// owner has a brief allowance of work, and is done with at its first match or undecided query.
	Decide
	// Open checks Envelope's signature, matches it against all of Set or Queries, and reads it.
	// Unless it is Patient its allowance is brief, and it stops at the first undecided query.
	Open
	// Sift tells which Documents may match any of Queries.
	Sift
	// Prune tells which Summaries may hold a match for any of Queries.
	Prune
	// Summarise adds as many Documents as fit to the one of Summaries, or to a new one.
	Summarise
	// ReadWords sorts the words of Envelope.Body into the automaton's word states. Too many are a Problem.
	ReadWords
	// Verify tells which Documents are from the publishers and authors that they name.
	Verify
	// Describe writes a card for each of Documents.
	Describe
	// Choose is Prune for Summaries that are cards.
	Choose
)

// A Job is a piece of work. Each kind uses the fields that it names.
type Job struct {
	ID        uint64
	Kind      Kind
	Network   [32]byte // signatures hold for this network only
	Seed      [32]byte // the signing key
	Document  []byte   `msg:",zerocopy"`
	Envelope  wire.Envelope
	Meta      []wire.Pair
	Queries   []wire.Query
	Owners    []ring.ID // of Queries; without them all have one owner
	Set       *QuerySet
	Patient   bool // it may take seconds, so it must not run where others' jobs wait
	Firsthand bool // Envelope is known to be its publisher's

	Documents []wire.Envelope
	Summaries [][]byte
}

// A QuerySet is a snapshot of queries that many documents will meet, so that a
// runner keeps them in an automaton. It is a list of changes, and is never
// modified. Of two snapshots of one edition, one is the start of the other.
type QuerySet struct {
	Name    uint8  // snapshots of one set have one name
	Edition uint64 // from 1
	Omitted int    // so many changes come before these, which an Encoder has sent already
	Changes []Change
}

// A Change adds a query to a set, or removes the one with its ID.
type Change struct {
	ID      uint64
	Removes bool
	Owner   ring.ID
	Query   wire.Query
}

// A Result is what came of the Job with its ID.
type Result struct {
	ID         uint64
	Failed     bool     // the job could not be run, which says nothing of the document
	Problem    *Problem // the document is malformed, or the envelope is
	Forged     bool     // the signature is wrong
	Mended     []string // the slips that Prepare repaired
	Envelope   wire.Envelope
	Outline    []byte
	Words      map[string][]byte // by state
	Document   []byte            `msg:",zerocopy"`
	Matched    []int             // indexes of Queries, of the changes that added them to Set, or of what was sifted, pruned or verified; ascending
	OverBudget []int
	Reading    *reading.Reading
	Summary    []byte
	Summarised int
	Cards      [][]byte
}

// A Problem is why a document is refused.
type Problem struct {
	Line, Column int // 0 if it has no one place
	Cause        string
	Limit        bool // it is too large or too deep, and may be well-formed
}

// Large reports whether the job may take long enough to delay others.
func (j Job) Large() bool {
	const large = 512 << 10
	size := uint64(len(j.Document)) + unpackedSize(j.Envelope.Body) + 16*uint64(len(j.Summaries)*len(j.Queries))
	for i := range j.Documents {
		// Another peer's queries may be costly, and each document is parsed for them.
		size += unpackedSize(j.Documents[i].Body) + large/16
	}
	return size > large
}
