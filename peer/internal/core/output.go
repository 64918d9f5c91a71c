package core

import (
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// An Output is work for the driver, or news for the user. The driver must not
// change the slices in it.
type Output interface{ output() }

// LinkID names one attempt at a link. It is never used again.
type LinkID uint32

// Dial asks for an offer to Peer. The driver answers with Core.Described, and
// reports a failure, now or later, with Core.LinkClosed.
type Dial struct {
	Link LinkID
	Peer ring.ID
}

// Accept asks for an answer to an offer, as Dial asks for an offer. The driver
// checks that the offer is Peer's: the core trusts whoever is on an open link.
type Accept struct {
	Link  LinkID
	Peer  ring.ID
	Offer []byte
}

// Complete hands a dialled link its answer. Both ends then get Core.LinkOpened.
type Complete struct {
	Link   LinkID
	Answer []byte
}

// Hangup closes a link after what was sent on it. The core has forgotten it.
type Hangup struct{ Link LinkID }

// Send puts a frame on an open link. Frames of up to 16 KiB keep their order
// and may overtake larger ones. A driver whose queue is full drops the frame.
type Send struct {
	Link  LinkID
	Frame []byte
	// PublishBytes is the part of the frame that publishes caused. The rest is upkeep.
	PublishBytes int
}

// AskHub asks the server for some members. The answer is Core.Introduced.
type AskHub struct{}

// Signal sends a frame through the server, for To's Core.Signalled.
type Signal struct {
	To    ring.ID
	Frame []byte
}

// Write asks to store Entries, all or none. The driver answers with
// Core.Written. Only one Write is outstanding at a time.
type Write struct{ Entries []Entry }

// An Entry is a stored value. A nil Value deletes the key.
type Entry struct {
	Key   string
	Value []byte
}

// Run asks for a job to be run. The driver answers with Core.Finished, in any order.
type Run struct{ Job job.Job }

// Confirmed says that every later publish will see a subscription. It comes
// once in each run, for stored subscriptions too.
type Confirmed struct{ Subscription SubscriptionID }

// Cancelled says that the network has dropped a subscription.
type Cancelled struct{ Subscription SubscriptionID }

// Accepted says that a publication is well-formed and in the stored outbox.
type Accepted struct{ Publication PublicationID }

// Refused says that a document was not published, and that nothing was sent.
type Refused struct {
	Publication PublicationID
	Problem     job.Problem
}

// Receipt ends a publication, possibly one of an earlier run.
type Receipt struct {
	Publication       PublicationID
	Name              string
	Delivered, Stored int
	Alone             bool
	// Trace lists the steps of the matching. It is empty after a restart.
	Trace []Visit
}

// A Visit is one state of the automaton, as the peer that holds it answered.
type Visit struct {
	State         string // as an XPath; "/" is the start state
	Holder        ring.ID
	Subscriptions int
}

// Surveyed answers Core.Survey with every state that has a key of its own: the
// roots of fragments and the states with subscriptions.
type Surveyed struct {
	Survey SurveyID
	States []Visit
}

// Arrived says that a notification or a gap has been written to the inbox, at
// InboxKey(Index) and DocumentKey(Index). From here on both keys are the driver's.
type Arrived struct {
	Index    uint64
	Entry    wire.InboxEntry
	Document []byte // the publisher's bytes; nil for a gap
}

func (Dial) output()      {}
func (Accept) output()    {}
func (Complete) output()  {}
func (Hangup) output()    {}
func (Send) output()      {}
func (AskHub) output()    {}
func (Signal) output()    {}
func (Write) output()     {}
func (Run) output()       {}
func (Confirmed) output() {}
func (Cancelled) output() {}
func (Accepted) output()  {}
func (Refused) output()   {}
func (Receipt) output()   {}
func (Surveyed) output()  {}
func (Arrived) output()   {}
