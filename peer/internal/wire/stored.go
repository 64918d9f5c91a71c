package wire

import (
	"example.com/pathcast/internal/codec/reading"
	"example.com/pathcast/peer/internal/ring"
)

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

	// Entries of format 1 have none of these.
	Author     ring.ID
	AuthorName string           `msg:",omitempty"`
	Meta       []Pair           `msg:",omitempty"`
	Key        string           `msg:",omitempty"`
	ExpiresMS  int64            `msg:",omitempty"`
	Reading    *reading.Reading `msg:",omitempty"`
	State      Effect           `msg:",omitempty"` // when it came
	Replaces   []ring.ID        `msg:",omitempty"` // ids
	Effect     Effect           `msg:",omitempty"` // that it has on the entries with the indexes in Ends
	Ends       []uint64         `msg:",omitempty"`
}

// NewInboxEntry has what an envelope says of a document on which others have had some effect.
// A withdrawal is itself withdrawn.
func NewInboxEntry(e *Envelope, state Effect) InboxEntry {
	f := &e.Facts
	if f.Effect >= Cancel {
		state = max(state, Cancel)
	}
	return InboxEntry{
		Publication: e.ID(), Name: e.Name, PublishedMS: e.PublishedMS,
		Author: e.AuthorID(), AuthorName: f.AuthorName(), Meta: f.Meta, Key: f.Key, ExpiresMS: f.ExpiresMS, State: state, Effect: f.Effect,
	}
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
	EndedMS    int64   // the last rumour of an ending that it has acted on
	OffsetMS   int64   // from its own clock to the server's
	Host       ring.ID // a member that it has met; zero if there is none
	Listed     bool    `msg:",omitempty"` // it has listed its log in a ring's directory
}

// OwnSubscription is one of the peer's own subscriptions.
type OwnSubscription struct {
	Query     Query
	Cancelled bool  // and kept until the network has its tombstones
	Retired   bool  // cancelled, but kept for the documents that were published before
	SinceMS   int64 // when it was made, or the earlier time that it asked for
	Backdated bool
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
	Replaces   []ring.ID `msg:",omitempty"`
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
	Until       Day    `msg:",omitempty"` // if it is kept for longer than is usual
	Newest      uint64 `msg:",omitempty"` // of the subscriptions that were tried on it
	Shown       *Shown `msg:",omitempty"`
}

// Shown is what a subscriber needs of a document in its inbox when another ends it.
type Shown struct {
	Label         Label // without its references
	Indexes       []uint64
	Subscriptions []uint64
	Ended         Effect `msg:",omitempty"` // by a document that the inbox has
}

// An Audience is who was sent a publisher's last document with some key.
type Audience struct {
	Last        ring.ID // its id
	OrderUS     int64
	Until       Day
	Subscribers []ring.ID
}

// A Volume is a stretch of a log that has one summary.
type Volume struct {
	Last      uint64 // position
	Documents int
	Bytes     int
	Full      bool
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

	Kind      *Kind
	Label     Label
	Profile   bool      `msg:",omitempty"`
	Certain   bool      `msg:",omitempty"` // as in an Ending
	Proof     *Envelope `msg:",omitempty"`
	ExpiresMS int64     `msg:",omitempty"` // as in Facts
	ListedMS  int64     `msg:",omitempty"` // until when it can be found; 0 is for as long as it is here
}

// Marks are how far a peer has read another's log.
type Marks struct {
	CaughtUp    Mark
	CaughtUpFor uint64 // the newest backdated subscription
	CopiedAll   Mark   // for all shelves
	Copied      Mark   // for those in CopiedArcs
	CopiedArcs  ring.Arcs
	Used        Day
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
