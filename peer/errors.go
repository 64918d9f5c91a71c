package peer

import (
	"errors"
	"fmt"

	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer/internal/core"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/storage"
)

// A Code names a kind of failure. Codes never change; messages may.
type Code string

// The kinds of failure.
const (
	CodeLink        Code = "bad-link"     // the network's link is malformed
	CodeQuery       Code = "bad-query"    // the query is malformed
	CodeDocument    Code = "bad-document" // the document is malformed
	CodeArgument    Code = "bad-argument" // something else that was given is malformed
	CodeLimit       Code = "limit"        // something is too large, too deep or too many
	CodeStorage     Code = "storage"      // the store is full, damaged, too new or refused
	CodeInUse       Code = "in-use"       // another has the folder, the identity or the inbox
	CodeOtherServer Code = "other-server" // the folder holds the open network of another server
	CodeUnreachable Code = "unreachable"  // the server cannot be reached
	CodeNoLink      Code = "no-link"      // there are members, and none can be reached
	CodeAlone       Code = "alone"        // there is no other member
	CodeVersion     Code = "version"      // the network speaks another protocol
	CodeLookAhead   Code = "look-ahead"   // the network has another look-ahead
	CodeTimeout     Code = "timeout"      // the context ended
	CodeNotFound    Code = "not-found"    // no such notification, document, subscription or identity
	CodeNotYours    Code = "not-yours"    // the document is another author's
	CodeNoKey       Code = "no-key"       // the link names a group, and no person
	CodeNotAllowed  Code = "not-allowed"  // the member's role does not allow it
	CodeRemoved     Code = "removed"      // the personal link is no longer good
	CodePartial     Code = "partial"      // part of the history could not be asked
	CodeLeft        Code = "left"         // the peer has left
)

// An Error is any failure of this package. It wraps its cause, such as an
// [*xpath.Error] or a context's error.
type Error struct {
	Code    Code
	Message string
	// Line and Column place a fault in a query or a document. They count from 1,
	// and are 0 for other errors.
	Line, Column int

	cause error
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.cause }

var errLeft = &Error{Code: CodeLeft, Message: "the peer has left the network"}

func overLimit(what string, limit int, unit string) *Error {
	return &Error{Code: CodeLimit, Message: fmt.Sprintf("%s is over the limit of %d %s", what, limit, unit)}
}

// waitingFor says in a timeout what it was that did not come.
func waitingFor(what string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Code == CodeTimeout {
		e.Message += " for " + what
	}
	return err
}

func storageError(place storage.Place, err error) *Error {
	e := &Error{Code: CodeStorage, Message: "cannot use " + describeStore(place) + ": " + err.Error(), cause: err}
	if errors.Is(err, storage.ErrInUse) {
		e.Code = CodeInUse
	} else if errors.Is(err, storage.ErrNotFound) {
		e.Code = CodeNotFound
	} else if _, ok := errors.AsType[*storage.OtherServerError](err); ok {
		e.Code = CodeOtherServer
	}
	return e
}

func documentError(problem job.Problem) error {
	e := &Error{Code: CodeDocument, Message: problem.Cause, Line: problem.Line, Column: problem.Column}
	if problem.Limit {
		e.Code = CodeLimit
	}
	return e
}

// refusal explains why the core did not take a query or a document.
func (p *Peer) refusal(err error) error {
	if malformed, ok := errors.AsType[*xpath.Error](err); ok {
		return &Error{Code: CodeQuery, Message: malformed.Cause, Line: malformed.Line, Column: malformed.Column, cause: err}
	}
	if refusal := groupError(err); refusal != nil {
		return refusal
	}
	if errors.Is(err, core.ErrStorage) {
		return storageError(p.place, p.writes.lastFailure)
	}
	return &Error{Code: CodeLimit, Message: err.Error()}
}
