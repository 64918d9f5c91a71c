package wire

import (
	"encoding/binary"
	"time"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Keep KeepAck Mark Brief Fetch Fetched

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
	Absent   []Recipient
	Replaces []ring.ID `msg:",omitempty"` // the ids of those that its publisher knew it to end
}

// Brief names the document.
func (k *Kept) Brief() Brief {
	return Brief{Tag: k.Envelope.ID().Tag(), StampUS: k.StampUS, Size: uint32(len(k.Envelope.Body))}
}

const (
	// KeptDays is 7 days from any time of day, by a clock that is a day out.
	KeptDays = 9
	dayUS    = int64(24 * time.Hour / time.Microsecond)
)

// LastDay returns the day on which a document leaves history. One that is awaited stays at least as long as mail does.
func LastDay(f *Facts, stampUS int64, awaited bool) Day {
	last := Day((stampUS+max(f.KeepMS, 0)*1000)/dayUS) + 2
	if f.KeepMS == 0 || awaited {
		last = max(last, Day(stampUS/dayUS)+KeptDays)
	}
	return last
}

// InForce reports whether a document with some effect, which nothing has ended, holds at some time.
func InForce(effect Effect, expiresMS, nowMS int64) bool {
	return effect < Cancel && (expiresMS == 0 || nowMS < expiresMS)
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

const (
	// MaxBatch bounds the documents of one message.
	MaxBatch  = 256
	MaxAbsent = 64
)

func (k *Kept) valid() bool {
	return k.Envelope.Valid() && len(k.Absent) <= MaxAbsent && len(k.Replaces) <= MaxReferences+2
}
func (m *Keep) valid() bool  { return len(m.Documents) <= MaxBatch && all(m.Documents, (*Kept).valid) }
func (m *Fetch) valid() bool { return len(m.Tags) <= MaxBatch }

func (m *Fetched) valid() bool {
	return len(m.Others) <= maxPeers && len(m.Documents) <= MaxBatch && all(m.Documents, (*Kept).valid)
}

// Draw implements Request.
func (m *Keep) Draw() (uint64, bool) { return 0, !m.Copy }

// Each of these has one key, and so is its own only part.

func (m *Keep) Keys() []ring.ID    { return []ring.ID{m.Key} }
func (m *KeepAck) Keys() []ring.ID { return []ring.ID{m.To} }
func (m *Fetch) Keys() []ring.ID   { return []ring.ID{m.Key} }
func (m *Fetched) Keys() []ring.ID { return []ring.ID{m.To} }

func (m *Keep) Part([]int) Routable    { return m }
func (m *KeepAck) Part([]int) Routable { return m }
func (m *Fetch) Part([]int) Routable   { return m }
func (m *Fetched) Part([]int) Routable { return m }
