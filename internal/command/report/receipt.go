package report

import (
	"errors"
	"fmt"
	"strings"

	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer"
)

// Outcome says, for a person, what became of a published document.
func Outcome(r peer.Receipt) string {
	var outcome string
	switch {
	case r.Matched == 0:
		outcome = "nobody is subscribed to this"
	case r.Matched > r.Delivered+r.Stored:
		outcome = fmt.Sprintf("delivered to %d, and only in memory for %d away", r.Delivered, r.Matched-r.Delivered)
	case r.Stored == 0:
		outcome = fmt.Sprintf("delivered to %d", r.Delivered)
	default:
		outcome = fmt.Sprintf("delivered to %d, kept for %d away", r.Delivered, r.Stored)
	}
	if r.Alone {
		outcome += " (alone in the network)"
	}
	if len(r.Mended) > 0 {
		outcome += "; " + Mended(r.Mended)
	}
	return terminal.Line(r.Name) + ": " + outcome
}

// Mended lists slips for a person.
func Mended(mends []string) string { return "mended: " + terminal.Line(strings.Join(mends, "; ")) }

// Withdrawal says, for a person, that the document with an id or a key has been withdrawn.
func Withdrawal(name string, r peer.Receipt) string {
	if r.Alone {
		return terminal.Line(name) + ": withdrawn here (alone in the network); others hear of it when they meet this peer"
	}
	return terminal.Line(name) + ": withdrawn"
}

// A Failure stands in for the receipt of a document that has none.
type Failure struct {
	Name  string `json:"name,omitempty"`
	Error string `json:"error"`
	// Where the error has a place, these repeat it for programs.
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
	Cause  string `json:"cause,omitempty"`
}

// NewFailure describes why the document of that name was not published.
func NewFailure(name string, err error) Failure {
	failure := Failure{Name: name, Error: err.Error()}
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Line > 0 {
		failure.Line, failure.Column, failure.Cause = e.Line, e.Column, e.Message
	} else if e, ok := errors.AsType[*xmldoc.Error](err); ok && e.Line > 0 {
		failure.Line, failure.Column, failure.Cause = e.Line, e.Column, e.Cause
	}
	return failure
}
