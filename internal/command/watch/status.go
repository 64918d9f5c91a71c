package watch

import (
	"cmp"
	"encoding/xml"
	"errors"
	"slices"
	"time"

	"example.com/pathcast/nfa/xmldoc"
)

const (
	statusName = "source-status.xml"
	// A source is announced as broken when this many polls in a row have failed.
	brokenAfter = 3
)

// A status tells subscribers that a source is broken, or works again.
type status struct {
	XMLName xml.Name  `xml:"urn:pathcast:watch source-status"`
	State   string    `xml:"state,attr"`
	Source  string    `xml:"source"`
	Title   string    `xml:"title,omitempty"`
	Since   time.Time `xml:"since"`
	Error   string    `xml:"error,omitempty"`
}

func (s status) document() []byte {
	s.Since = s.Since.UTC().Truncate(time.Second)
	body, _ := xml.MarshalIndent(s, "", "  ") // it has only text and a time of this era
	return slices.Concat([]byte(xml.Header), body, []byte("\n"))
}

// statusChange returns a status if a poll, which ended with fault, has left the source broken or mended.
func statusChange(before, after sourceState, fault sourceError) (s status, changed bool) {
	broken := after.Failures >= brokenAfter
	s = status{State: "working", Source: after.Label, Title: after.Title, Since: time.Now()}
	if broken {
		s.State, s.Since, s.Error = "broken", after.FailedSince, fault.summary()
	}
	return s, broken != (before.Failures >= brokenAfter)
}

// A sourceError is the source's fault, and does not end the watch. Its text is
// for this machine's user: those of net/http and the XML reader quote what the
// server sent, which often repeats the address.
type sourceError struct {
	error
	public     string // for subscribers, in words that are all this package's own
	retryAfter time.Duration
	gone       bool // for good
}

// plainFault is a fault whose text quotes nothing.
func plainFault(text string) sourceError { return sourceError{error: errors.New(text), public: text} }

func (e sourceError) Unwrap() error { return e.error }

func (e sourceError) summary() string {
	if _, malformed := errors.AsType[*xmldoc.Error](e.error); malformed {
		return "it is not well-formed XML"
	}
	return cmp.Or(e.public, "it cannot be read")
}
