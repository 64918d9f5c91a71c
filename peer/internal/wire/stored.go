package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple FirstRecipient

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
	Late        bool     // it was found in history, or came after a later one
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
	BreakMS    int64   // the last break of a large ring that it need not catch up for
	OffsetMS   int64   // from its own clock to the server's
	Host       ring.ID // a member that it has met; zero if there is none
}

// OwnSubscription is one of the peer's own subscriptions.
type OwnSubscription struct {
	Query     Query
	Cancelled bool  // and kept until the network has its tombstones
	Retired   bool  // cancelled, but kept for the documents that were published before
	SinceMS   int64 // when it was made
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
	Addressed  []Recipient
	Recipients []FirstRecipient // in place of Addressed, in format 1
	StampUS    int64
	Alone      bool
}

// A FirstRecipient is a Recipient of format 1.
type FirstRecipient struct {
	Subscriber ring.ID
	Sequence   uint64
	Settled    bool
}

// Taken says that a subscriber has had a document, or has reported it as missing.
type Taken struct {
	Publication PublicationID
	AtMS        int64
	Missed      bool
}

// A LogEntry is what a peer keeps in memory of a Kept.
type LogEntry struct {
	Run       uint64
	Tag       Tag
	Publisher ring.ID
	Shelf     ring.ID
	StampUS   int64
	Size      uint32
	Expires   Day
	Awaited   bool
}

// Marks are how far a peer has read another's log.
type Marks struct {
	CaughtUp   Mark
	CopiedAll  Mark // for all shelves
	Copied     Mark // for those in CopiedArcs
	CopiedArcs ring.Arcs
	Used       Day
}

// Cursor is the last document that went from one publisher to one subscriber.
// Each of the two keeps its own.
type Cursor struct {
	Number      uint64
	Sequence    uint64
	PublishedMS int64
	UsedMS      int64 // by this peer's clock
	// Only the subscriber has these.
	Floor    uint64 // it has had all numbers up to this that it will ever get
	Overtook bool   // some document has been taken that may not have been the next
}
