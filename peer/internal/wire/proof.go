package wire

import (
	"encoding/binary"

	"example.com/pathcast/peer/internal/ring"
)

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Seal Proof

// MaxProofDepth makes a batch at most 64 records.
const MaxProofDepth = 6

// A Seal is a peer's signature on something of its own.
type Seal struct {
	Device    [32]byte
	Author    *Author // nil if it is its own, or if that does not matter
	Signature [64]byte
}

// Signer returns the id of the peer that the seal claims to be from.
func (s *Seal) Signer() ring.ID { return ring.Hash(s.Device[:]) }

// Person returns the key of that peer's person.
func (s *Seal) Person() [32]byte {
	if s.Author == nil {
		return s.Device
	}
	return s.Author.PublicKey
}

// A Proof says who has written a record. It is stored with it.
type Proof struct {
	Number uint64    // of the subscription
	Leaf   uint8     // the record's place in its batch
	Path   []ring.ID // from there to the batch's root
	Seal   *Seal     // on the root; nil until its writer sends it
}

// SubscriptionID returns the id of a subscription's records.
func SubscriptionID(subscriber ring.ID, number uint64) ring.ID {
	return ring.Hash(binary.BigEndian.AppendUint64(subscriber[:], number))
}

// MayBeWrittenBy reports whether a record with a proof is a peer's to write: its
// own subscription or the end of that, the end of its own mail, or any transition.
func (r *Record) MayBeWrittenBy(writer ring.ID) bool {
	own := r.ID == SubscriptionID(writer, r.Proof.Number)
	switch r.Kind {
	case SubscriptionRecord, PassingRecord:
		var s Subscription
		return own && Unmarshal(r.Value, &s) == nil && s.Subscriber == writer
	case Tombstone:
		return own || r.Key == writer
	case TransitionRecord:
		return r.ID == StateKey(string(r.Value))
	default:
		return false
	}
}

// Rank says which of two records in one place wins. Those of format 1 have no proof, and yield to one that has.
func (r *Record) Rank() int {
	switch {
	case r.Kind == Tombstone:
		return 3
	case r.Proof == nil:
		return 0
	case r.Kind == TransitionRecord:
		return 1
	}
	return 2
}
