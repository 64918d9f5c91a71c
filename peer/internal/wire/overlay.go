package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Decline Offer Answer Ping Trailer Release Relay Announce Rumours Guest KeeperNotice Beat Goodbye Seek Found Probe HopAck

// Offer asks for a link.
type Offer struct {
	Attempt     uint32 // repeated in the Answer or Decline
	LookAhead   uint8
	ForTable    bool // the link is only for the routing table, so it may be declined
	Description []byte
}

// Answer accepts an Offer.
type Answer struct {
	Attempt     uint32
	Description []byte
}

// Decline refuses an Offer. It is also the reply to a frame of another version,
// whose sender learns enough from the first byte.
type Decline struct {
	Attempt   uint32
	LookAhead uint8
}

// Ping and its reply prove that a link works both ways.
type Ping struct {
	Reply  bool
	Joined bool // the sender is in a ring, and can route
}

// Trailer follows a batch of records on a link. It is sent back, and so tells how far behind the link is.
type Trailer struct {
	SentMS int64 // by its sender's own count
	Back   bool
}

// Release says that the sender has no use for the link.
type Release struct{}

// Relay carries a frame between two peers that have no link.
type Relay struct {
	From, To   ring.ID
	Ahead      []ring.ID // a way to To; peers skip what they can
	Trail      []ring.ID // the peers passed so far
	Publishing bool      // for the traffic counters
	Frame      []byte    `msg:",zerocopy"`
}

// Announce is what leaf-set neighbours know of each other.
type Announce struct {
	Serial  uint64 // rises with each Announce of a peer, across restarts too
	Session uint64 // changes when the sender has dropped the receiver in between; 0 if it has no room for it
	Claim   ring.Arcs
	Vouched ring.Arcs
	Leaves  []ring.ID // those that the receiver has not been told of
	Keepers []KeeperNotice
	Rumours *Rumours // nil if the receiver has been told them
	Guest   *Guest   // nil if the sender is a member in its own right
	Asks    bool     // for an Announce in return, with all leaves
	Laden   bool     // the sender holds more records than a guest should copy
	Clash   bool     // both vouched for the same keys without knowing each other
}

// Rumours are what every peer of a ring comes to know. Of each, the higher counts.
type Rumours struct {
	BreakMS   int64 // when records last had to be recalled
	NewsMS    int64 // when documents from elsewhere last came
	EndedMS   int64 // when a document last ended another
	KeptUntil Day   // when the last document expires
}

// Guest marks a peer that is only there to publish.
type Guest struct {
	Host     ring.ID // a member that it has met; zero if there is none
	Visiting bool    // it holds no keys, and the others share them out without it
}

// KeeperNotice passes on that a keeper has announced itself.
type KeeperNotice struct {
	Keeper     ring.ID
	Term       uint64
	AgeSeconds uint16
}

// Beat is a heartbeat.
type Beat struct {
	Serial       uint16 // the low bits of the last Announce sent to the receiver
	SilenceTenth uint8  // tenths of a second since the sender heard from the receiver
}

// Goodbye says that the sender has left the ring.
type Goodbye struct{ Serial uint64 }

// Seek looks for peers to link to: the seeker's neighbours if Key is its own
// id, else one for the slot of its routing table in which Key lies.
type Seek struct {
	Seeker, Key ring.ID
	Trail       []ring.ID // the way back, since the seeker may not be in the ring yet
	Passed      uint8     // how many peers that fit the slot have passed it on
}

// Joining reports whether the seeker looks for its neighbours.
func (m *Seek) Joining() bool { return m.Key == m.Seeker }

// Found answers a Seek.
type Found struct {
	Leaves bool // the Peers are the sender's leaf set, and not a row of its table
	Peers  []ring.ID
}

// Probe and its reply prove that two peers are in the same ring.
type Probe struct {
	From, To ring.ID
	Reply    bool
}

// HopAck acknowledges Routed messages to the peer that they came from.
type HopAck struct {
	Serials    []uint32
	Publishing bool // for the traffic counters
}

func (m *Offer) valid() bool  { return len(m.Description) <= maxDescription }
func (m *Answer) valid() bool { return len(m.Description) <= maxDescription }
func (m *Relay) valid() bool  { return len(m.Ahead) <= MaxRoute && len(m.Trail) <= MaxRoute }
func (m *Seek) valid() bool   { return len(m.Trail) <= MaxRoute }
func (m *Found) valid() bool  { return len(m.Peers) <= maxPeers }

func (m *Announce) valid() bool {
	return len(m.Leaves) <= maxPeers && len(m.Keepers) <= maxPeers &&
		len(m.Claim) <= MaxArcs && len(m.Vouched) <= MaxArcs
}
