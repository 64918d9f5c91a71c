package wire

import (
	"encoding/binary"
	"maps"
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Query Binding PublicationID Step Stepped Visit Candidate Decide Decided Delivery Recipient DeliveryAck
//msgp:vartuple Envelope

// A Query is an XPath expression with the prefixes that its subscriber bound.
type Query struct {
	Text       string
	Namespaces []Binding // sorted by prefix
}

// A Binding gives a namespace a prefix.
type Binding struct{ Prefix, URI string }

// NewQuery returns the one form of a query and its bindings.
func NewQuery(text string, namespaces map[string]string) Query {
	q := Query{Text: text}
	for _, prefix := range slices.Sorted(maps.Keys(namespaces)) {
		q.Namespaces = append(q.Namespaces, Binding{prefix, namespaces[prefix]})
	}
	return q
}

// Bindings returns the query's namespaces by prefix.
func (q Query) Bindings() map[string]string {
	if len(q.Namespaces) == 0 {
		return nil
	}
	bindings := make(map[string]string, len(q.Namespaces))
	for _, b := range q.Namespaces {
		bindings[b.Prefix] = b.URI
	}
	return bindings
}

// Key is equal for equal queries, and for no others.
func (q Query) Key() string { return string(Marshal(&q)) }

// Size is about what the query takes on the wire.
func (q Query) Size() int {
	size := len(q.Text)
	for _, b := range q.Namespaces {
		size += 1 + len(b.Prefix) + len(b.URI)
	}
	return size
}

// Valid reports whether the query is within the limits.
func (q Query) Valid() bool { return len(q.Text) <= MaxQuery && q.Size()-len(q.Text) <= MaxBindings }

// A PublicationID names one act of publishing. A publisher's numbers rise.
type PublicationID struct {
	Publisher ring.ID
	Number    uint64
}

// Hash is the id of the publication's mail.
func (p PublicationID) Hash() ring.ID {
	return ring.Hash(binary.BigEndian.AppendUint64(p.Publisher[:], p.Number))
}

// String is the id that users see.
func (p PublicationID) String() string { return p.Hash().String() }

// An Envelope is a packed document, signed by its publisher.
type Envelope struct {
	PublicKey   [32]byte
	Number      uint64
	Name        string
	PublishedMS int64
	Body        []byte `msg:",zerocopy"`
	Signature   [64]byte
	Facts       Facts // format 1 ends before them
}

// ID names the publication that the envelope claims to be.
func (e *Envelope) ID() PublicationID { return PublicationID{ring.Hash(e.PublicKey[:]), e.Number} }

// Valid reports whether the envelope is within the limits.
func (e *Envelope) Valid() bool {
	return len(e.Name) <= MaxName && len(e.Body) <= MaxBody && e.Facts.Valid()
}

// Detached returns a copy that does not keep alive the frame in which the envelope came.
func (e *Envelope) Detached() *Envelope {
	detached := *e
	detached.Body = slices.Clone(e.Body)
	return &detached
}

// Step runs states of the automaton, each at a holder of its key.
type Step struct {
	Publication PublicationID
	States      []string
	Outline     []byte // empty: every state is active, and every query needs the document
	BodySize    uint32
	Iterative   bool // the publisher sends the next steps, not the holder
	Survey      bool // only the states are wanted, not their subscribers
}

// Stepped answers a Step.
type Stepped struct {
	Publication PublicationID
	Holder      ring.ID
	Visits      []Visit
	Matched     []ring.ID
	Candidates  []Candidate
	Crowded     bool // so many states follow that the holder has not named them
}

// A Visit is one state's part of a Stepped.
type Visit struct {
	State         string
	Next          []string // the active states that follow, less this one's name at their start
	Subscriptions uint32
	NeedsBody     bool // the queries are larger than the document
}

// A Candidate is a query for the publisher to decide.
type Candidate struct {
	Query       Query
	Subscribers []ring.ID
}

// Decide takes a document to holders, which match it against the subscriptions at some keys.
type Decide struct {
	Publication PublicationID
	Arcs        ring.Arcs
	Body        []byte `msg:",zerocopy"`
	Meta        []Pair
}

// Decided is one holder's answer to a Decide.
type Decided struct {
	Publication PublicationID
	Arcs        ring.Arcs // all that it vouches for, which may be more than it was asked
	Matched     []ring.ID
}

// Delivery takes a document to its subscribers.
type Delivery struct {
	Envelope   Envelope
	Recipients []Recipient
}

// A Recipient is a subscriber, with the document's place among all that this
// publisher has sent it.
type Recipient struct {
	Subscriber ring.ID
	Sequence   uint64 // from 1
	After      uint64 // the number of the one before it; 0 if there is none
	Settled    bool   // all earlier ones are delivered or are mail, so none will be sent again
}

// DeliveryAck tells the publisher what became of a document for one subscriber.
type DeliveryAck struct {
	Publication PublicationID
	Subscriber  ring.ID
	Outcome     Outcome
}

// An Outcome is how a delivery ended.
type Outcome uint8

// The outcomes of a delivery.
const (
	Delivered Outcome = iota + 1 // it is in the subscriber's inbox
	Absent                       // the subscriber is not in the ring
	Unwanted                     // the subscriber no longer has a matching subscription
)

func (m *Step) valid() bool        { return len(m.Outline) <= MaxOutline }
func (m *Decide) valid() bool      { return len(m.Body) <= MaxBody && len(m.Meta) <= MaxMeta+1 }
func (m *Decided) valid() bool     { return len(m.Arcs) <= maxArcs }
func (m *Delivery) valid() bool    { return m.Envelope.Valid() }
func (m *DeliveryAck) valid() bool { return m.Outcome >= Delivered && m.Outcome <= Unwanted }

func (m *Stepped) valid() bool {
	return all(m.Candidates, func(c *Candidate) bool { return c.Query.Valid() })
}
