package wire

import (
	"encoding/binary"
	"slices"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Binding Variable PublicationID Step Stepped Visit Candidate Decide Decided Delivery Recipient DeliveryAck
//msgp:vartuple Query Envelope

// A Query is an XPath expression with the prefixes and variables that its subscriber bound.
type Query struct {
	Text       string
	Namespaces []Binding  // sorted by prefix
	Variables  []Variable // sorted by name; format 1 ends before them
}

// A Binding gives a namespace a prefix.
type Binding struct{ Prefix, URI string }

// A Variable is a name and a value. Its zero Type is a string's.
type Variable struct {
	Name string
	Type uint8
	Text string
}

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
	Words       [][]byte // if States are word states, the hashes of the document's words for each
	Outline     []byte   // empty: every state is active, and every query needs the document
	BodySize    uint32
	Iterative   bool // the publisher sends the next steps, not the holder
	Survey      bool // only the states are wanted, not their subscribers
}

// WordsOf returns the document's words for one of the states, or nil if they are not known.
func (m *Step) WordsOf(i int) []byte {
	if i < len(m.Words) && len(m.Words[i]) > 0 {
		return m.Words[i]
	}
	return nil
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
	Firsthand  bool `msg:"-"` // as Heard says
}

// Heard notes whether a message has begun its way at the other end of a link, and that is its author, which is as good as a signature.
func (m *Delivery) Heard(from ring.ID) { m.Firsthand = from == m.Envelope.ID().Publisher }

// Heard is that of a Delivery.
func (m *DeliveryAck) Heard(from ring.ID) { m.Firsthand = from == m.Subscriber() }

// A Recipient is a subscriber, with the document's place among all that this
// publisher has sent it.
type Recipient struct {
	Subscriber ring.ID
	Sequence   uint64 // from 1
	After      uint64 // the number of the one before it; 0 if there is none
	Settled    bool   // all earlier ones are delivered or are mail, so none will be sent again
}

// DeliveryAck tells the publisher what became of some documents for one subscriber.
type DeliveryAck struct {
	Publisher ring.ID
	Numbers   []uint64
	Outcome   Outcome
	Seal      *Seal    // the subscriber's; anybody may say that it is absent, which only makes mail
	About     *ring.ID // the subscriber, if no seal names it
	Firsthand bool     `msg:"-"`
}

// Subscriber returns the peer that the acknowledgement claims to speak for.
func (m *DeliveryAck) Subscriber() ring.ID {
	if m.Seal != nil {
		return m.Seal.Signer()
	}
	return *m.About
}

// An Outcome is how a delivery ended.
type Outcome uint8

// The outcomes of a delivery.
const (
	Delivered Outcome = iota + 1 // it is in the subscriber's inbox
	Absent                       // the subscriber is not in the ring
	Unwanted                     // the subscriber no longer has a matching subscription
)

func (m *Decide) valid() bool   { return len(m.Body) <= MaxBody && len(m.Meta) <= MaxMeta+1 }
func (m *Decided) valid() bool  { return len(m.Arcs) <= MaxArcs }
func (m *Delivery) valid() bool { return m.Envelope.Valid() }
func (m *DeliveryAck) valid() bool {
	return m.Outcome >= Delivered && m.Outcome <= Unwanted && len(m.Numbers) <= MaxBatch && (m.Seal == nil) != (m.About == nil)
}

func (m *Step) valid() bool {
	return len(m.Outline) <= MaxOutline && (len(m.Words) == 0 || len(m.Words) == len(m.States))
}

func (m *Stepped) valid() bool {
	return all(m.Candidates, func(c *Candidate) bool { return c.Query.Valid() })
}
