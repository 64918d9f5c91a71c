package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false

// The types of this file are only ever stored. They are MessagePack maps, so a
// later release may add fields; it may not rename or reuse one.

// An InboxEntry is a notification or a gap.
type InboxEntry struct {
	Publication PublicationID
	Name        string
	PublishedMS int64
	ReceivedMS  int64
	Size        int      // of the publisher's bytes
	Matched     []uint64 // subscriptions
	OverBudget  []uint64 // subscriptions that could not be decided
	Queries     []string // the texts of Matched, then of OverBudget
	Gap         *Gap
}

// A Gap is a period from which notifications may be missing.
type Gap struct {
	Missing          int // how many documents; 0 if unknown
	SinceMS, UntilMS int64
	Away             bool // the subscriber was away for longer than mail is kept
}

// Clock is what a peer must not repeat after a restart, even if its time of day goes back.
type Clock struct {
	LastNumber uint64
	SeenMS     int64   // when the peer was last in a ring
	OffsetMS   int64   // from its own clock to the server's
	Host       ring.ID // a member that it has met; zero if there is none
}

// OwnSubscription is one of the peer's own subscriptions.
type OwnSubscription struct {
	Query     Query
	Cancelled bool  // and kept until the network has its tombstones
	Retired   bool  // cancelled, but kept for the documents that were published before
	EndedMS   int64 // when the network had a retired one's tombstones; 0 until then
}

// Outgoing is a document in the outbox.
type Outgoing struct {
	Envelope  Envelope
	Outline   []byte
	Iterative bool
}

// Commitment is the result of an Outgoing's matching.
type Commitment struct {
	Recipients []Recipient
	Alone      bool
}

// Cursor is the last document that went from one publisher to one subscriber.
// Each of the two keeps its own.
type Cursor struct {
	Number      uint64
	Sequence    uint64
	PublishedMS int64
	UsedMS      int64 // by this peer's clock
}
