package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Mail Put Write PutAck Copy CopyAck Sweep Swept
//msgp:vartuple Record Subscription

// A Record is what peers hold for each other. Records are stored as they are
// sent, so the encoding of this type and of its values may only grow at its end.
type Record struct {
	Key, ID ring.ID
	Kind    RecordKind
	Expires Day // the first day on which it is gone
	Value   []byte
	Proof   *Proof // nil for mail; format 1 ends before it
}

// A Day counts days since 1970.
type Day uint32

// RecordKind says what a record's value is.
type RecordKind uint8

// The kinds of record.
const (
	TransitionRecord   RecordKind = iota // the name of a state that follows the key's
	SubscriptionRecord                   // a Subscription
	MailRecord                           // a Mail for the peer whose id is the key; only format 1 wrote these
	Tombstone                            // nothing: the record of this id is deleted
	PassingRecord                        // a Subscription of a peer with no storage, which goes when that peer does
	PointerRecord                        // a Pointer for the peer whose id is the key
)

// Subscription is stored at the key of the last state of each of its ways.
type Subscription struct {
	Subscriber ring.ID
	Query      Query
	Structural bool   // reaching the state is a match
	Words      []byte // at a word state, the hashes of which a matching document has one; format 1 ends before them
}

// A Pointer is mail: it names a document in history for an absent subscriber. It is a map.
type Pointer struct {
	Publication     PublicationID
	Shelf           ring.ID
	StampUS         int64
	PublishedMS     int64
	Size            uint32
	Sequence, After uint64 // as in a Recipient
	Label           *Label `msg:",omitempty"` // without its references
}

// Mail is a whole document for an absent subscriber.
type Mail struct {
	Envelope Envelope
	Sequence uint64
}

// Put asks the holders of some records' keys to store them.
type Put struct {
	Origin ring.ID
	Writes []Write
}

// A Write is one record of a Put.
type Write struct {
	Ticket uint64
	Record Record
	Brief  bool // the value is left out, since the holders should have the record already
	Firm   bool // a brief one is replicated all the same
}

// PutAck says that all holders have stored the writes.
type PutAck struct {
	To      ring.ID
	Tickets []uint64
	Lacking []uint64 // the tickets of brief writes that must be sent whole
}

// Copy asks one peer to store records.
type Copy struct {
	From, To   ring.ID
	Ticket     uint64
	Publishing bool // for the traffic counters: this is the first write of mail
	Records    []Record
}

// CopyAck says that a Copy is stored.
type CopyAck struct {
	To         ring.ID
	Ticket     uint64
	Publishing bool
}

// Sweep asks its receiver to reach every peer in Span. It carries a recall,
// or a keeper's announcement.
type Sweep struct {
	Origin     ring.ID
	Number     uint64
	Span       ring.Arcs
	Recalled   ring.Arcs // each peer sends the origin its records for these keys
	AtMS       int64     // when the recall began
	KeeperTerm uint64    // not 0 if the origin is a keeper that announces itself
}

// Swept says that every peer in a Sweep's span has done its part.
type Swept struct {
	Origin ring.ID
	Number uint64
	Span   ring.Arcs
}

// Size is about what the record takes in memory and on the wire.
func (r *Record) Size() int {
	if r.Proof == nil {
		return 48 + len(r.Value)
	}
	return 48 + len(r.Value) + 112 + len(r.Proof.Path)*len(ring.ID{})
}

func (r *Record) valid() bool {
	return r.Kind <= PointerRecord && len(r.Value) <= maxValue && (r.Proof == nil || len(r.Proof.Path) <= MaxProofDepth)
}

func (m *Copy) valid() bool  { return all(m.Records, (*Record).valid) }
func (m *Sweep) valid() bool { return len(m.Span) == 1 && len(m.Recalled) <= MaxArcs }

func (m *Put) valid() bool {
	return all(m.Writes, func(w *Write) bool { return w.Record.valid() })
}
