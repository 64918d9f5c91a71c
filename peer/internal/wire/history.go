package wire

import (
	"encoding/binary"
	"time"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Keep KeepAck Browse Mark Browsed Brief Fetch Fetched Roll Rolled

// A Tag is a publication's short name.
type Tag uint64

// Tag returns the first bytes of Hash.
func (p PublicationID) Tag() Tag {
	hash := p.Hash()
	return Tag(binary.BigEndian.Uint64(hash[:]))
}

// Kept is a document as history has it. It is stored as it is sent, as a map.
type Kept struct {
	Envelope Envelope
	StampUS  int64 // when its subscribers were looked for, by the network's time
	Expires  Day
	Awaited  bool // mail points to it, or its publisher was alone
	// Absent repeats the mail for the first few, who may find the document without it.
	Absent []Recipient
}

// Shelf returns the key at which a publisher's documents of one hour are kept.
func (k *Kept) Shelf() ring.ID {
	const hourUS = int64(time.Hour / time.Microsecond)
	return ring.Hash(binary.BigEndian.AppendUint64(k.Envelope.PublicKey[:], uint64(k.StampUS/hourUS)))
}

// Keep asks a holder of a shelf to store documents, and to have the other holders do so.
type Keep struct {
	From      ring.ID
	Key       ring.ID // the shelf or, for a copy, the peer that is to store it
	Ticket    uint64
	Copy      bool
	Documents []Kept
}

// KeepAck answers a Keep.
type KeepAck struct {
	To     ring.ID
	Ticket uint64
	Disks  []uint8 // for each document, how many have it
}

// A Mark is a place in one peer's log of documents. The zero Mark is its start.
type Mark struct {
	Run      uint64 // the run that wrote the place, since a restored store uses places again
	Position uint64
}

// Browse asks one peer which documents its log has after a mark.
type Browse struct {
	From, To ring.ID
	Ticket   uint64
	After    Mark
	Arcs     ring.Arcs // of their shelves
	SinceUS  int64
	Queries  []Query // one must match, unless there are none
	Room     int64   // if not 0, only the newest that fit in so many bytes
}

// Browsed is one page of the answer to a Browse.
type Browsed struct {
	From, To ring.ID // From is not the peer that was asked if that is absent
	Ticket   uint64
	Briefs   []Brief
	Mark     Mark
	More     bool
}

// A Brief names a document that a peer has.
type Brief struct {
	Tag     Tag
	StampUS int64
	Size    uint32
}

// Fetch asks the peer nearest to a key for documents.
type Fetch struct {
	From, Key ring.ID
	Ticket    uint64
	Tags      []Tag
}

// Fetched has those of the documents that the peer has.
type Fetched struct {
	From, To  ring.ID
	Ticket    uint64
	Documents []Kept
	Others    []ring.ID // its near neighbours, if it lacks any
}

// Roll asks the peer nearest to a key who follows it on the ring.
type Roll struct {
	From, Key ring.ID
	Ticket    uint64
}

// Rolled answers a Roll.
type Rolled struct {
	To     ring.ID
	Ticket uint64
	Peers  []ring.ID // the sender, and then clockwise
}

const (
	// MaxBatch bounds the documents of one message.
	MaxBatch  = 256
	MaxAbsent = 64
)

func (k *Kept) valid() bool    { return k.Envelope.Valid() && len(k.Absent) <= MaxAbsent }
func (m *Keep) valid() bool    { return len(m.Documents) <= MaxBatch && all(m.Documents, (*Kept).valid) }
func (m *Browsed) valid() bool { return len(m.Briefs) <= MaxBatch }
func (m *Fetch) valid() bool   { return len(m.Tags) <= MaxBatch }
func (m *Rolled) valid() bool  { return len(m.Peers) <= maxPeers }

func (m *Browse) valid() bool {
	return len(m.Arcs) <= maxArcs && all(m.Queries, func(q *Query) bool { return q.Valid() })
}

func (m *Fetched) valid() bool {
	return len(m.Others) <= maxPeers && len(m.Documents) <= MaxBatch && all(m.Documents, (*Kept).valid)
}

// Draw implements Request.
func (m *Keep) Draw() (uint64, bool) { return 0, !m.Copy }

// Each of these has one key, and so is its own only part.

func (m *Keep) Keys() []ring.ID    { return []ring.ID{m.Key} }
func (m *KeepAck) Keys() []ring.ID { return []ring.ID{m.To} }
func (m *Browse) Keys() []ring.ID  { return []ring.ID{m.To} }
func (m *Browsed) Keys() []ring.ID { return []ring.ID{m.To} }
func (m *Fetch) Keys() []ring.ID   { return []ring.ID{m.Key} }
func (m *Fetched) Keys() []ring.ID { return []ring.ID{m.To} }
func (m *Roll) Keys() []ring.ID    { return []ring.ID{m.Key} }
func (m *Rolled) Keys() []ring.ID  { return []ring.ID{m.To} }

func (m *Keep) Part([]int) Routable    { return m }
func (m *KeepAck) Part([]int) Routable { return m }
func (m *Browse) Part([]int) Routable  { return m }
func (m *Browsed) Part([]int) Routable { return m }
func (m *Fetch) Part([]int) Routable   { return m }
func (m *Fetched) Part([]int) Routable { return m }
func (m *Roll) Part([]int) Routable    { return m }
func (m *Rolled) Part([]int) Routable  { return m }
