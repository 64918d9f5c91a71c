package peer

import (
	"cmp"
	"encoding/json"
	"time"

	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/internal/inbox"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A Notification is an entry of the inbox: a document that matched, or a gap.
// Its slices are shared, and must not be changed.
type Notification struct {
	Index     uint64 // its place in this peer's inbox: above 0 and all earlier ones, below 2⁵³
	ID        string // names the publication, not its content
	Name      string
	From      string    // the publisher's id, which its signature has proved
	Published time.Time // by the publisher's clock
	Received  time.Time
	Size      int // of the document

	Author   string // the id of the person whose device the publisher is or, in a group, their name
	Named    bool   // it comes from a group, so Author is a name that an admin has given
	Meta     map[string]string
	Key      string
	Expires  time.Time     // zero is never
	State    DocumentState // as of now; empty for a gap
	Replaces []string      // the ids of the documents that it replaces or withdraws

	// Reading is what a person would read of it.
	Reading

	Matched       []string // the queries that matched
	Subscriptions []uint64 // their subscriptions' ids, in the same order
	// OverBudget lists queries that ran out of work on this document, and so may
	// or may not match it. Their handlers are not called.
	OverBudget []string

	// Late says that the publisher did not know of the subscription, or that the
	// document has come after a later one of its publisher.
	Late bool
	// Gap is set if the entry reports missing documents, and has none itself.
	Gap      *Gap
	Read     bool
	Document []byte // as it was published

	needsReading bool // it was stored in format 1
}

// Data decodes a JSON document into a value, as [json.Unmarshal] does.
func (n Notification) Data(value any) error {
	text, err := xmldoc.Text(n.Document)
	if err == nil {
		err = json.Unmarshal([]byte(text), value)
	}
	if err != nil {
		return &Error{Code: CodeDocument, Message: "the document is not such JSON: " + err.Error()}
	}
	return nil
}

// A DocumentState says whether a document still holds.
type DocumentState string

// The states of a document. What cancels or withdraws another is itself Withdrawn.
const (
	Current   DocumentState = "current"
	Replaced  DocumentState = "replaced"
	Withdrawn DocumentState = "withdrawn"
	Expired   DocumentState = "expired"
)

// A Reading has a Title, a Summary and a Link, as plain text, and the details of
// an alert, a test report or several items of a feed.
type Reading = reading.Reading

// A Gap is a period from which notifications are missing, or may be.
type Gap struct {
	// Reason is "lost" for a hole in one publisher's sequence that nobody could
	// fill, "away" after an absence of over 7 days, and "overflow" for unhandled
	// notifications that were pushed out of a full inbox.
	Reason       string
	Missing      int // how many; 0 if that is unknown
	Since, Until time.Time
}

func (p *Peer) newNotification(item *inbox.Item) Notification {
	e := &item.Entry
	matched := min(len(e.Matched), len(e.Queries))
	n := Notification{
		Index: item.Index, Name: e.Name, Published: instant(e.PublishedMS), Received: instant(e.ReceivedMS), Size: e.Size,
		Matched: e.Queries[:matched:matched], Subscriptions: e.Matched[:matched:matched], OverBudget: e.Queries[matched:],
		Read: item.Read, Late: e.Late,
	}
	if e.Publication != (wire.PublicationID{}) {
		n.ID, n.From = e.Publication.String(), e.Publication.Publisher.String()
	}
	if gap := e.Gap; gap == nil {
		describe(&n, item, p.core.WallMS())
	} else {
		n.Gap = &Gap{Reason: "lost", Missing: gap.Missing, Since: instant(gap.SinceMS), Until: instant(gap.UntilMS)}
		if gap.Away {
			n.Gap.Reason = "away"
		} else if item.Overflow {
			n.Gap.Reason = "overflow"
		}
	}
	return n
}

func describe(n *Notification, item *inbox.Item, nowMS int64) {
	e := &item.Entry
	n.Author, n.Key, n.Expires = cmp.Or(e.AuthorName, cmp.Or(e.Author, e.Publication.Publisher).String()), e.Key, instant(e.ExpiresMS)
	n.Named = e.AuthorName != ""
	n.Replaces, n.Meta = convert(e.Replaces, ring.ID.String), make(map[string]string, len(e.Meta))
	for _, pair := range e.Meta {
		n.Meta[pair.Name] = pair.Value
	}
	if n.Title, n.needsReading = e.Name, e.Reading == nil; e.Reading != nil {
		n.Reading = *e.Reading
	}
	switch {
	case item.State >= wire.Cancel:
		n.State = Withdrawn
	case item.State == wire.Replace:
		n.State = Replaced
	case wire.InForce(0, e.ExpiresMS, nowMS):
		n.State = Current
	default:
		n.State = Expired
	}
}

func instant(unixMS int64) time.Time {
	if unixMS == 0 {
		return time.Time{}
	}
	return time.UnixMilli(unixMS)
}
