package mesh

import (
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// The outputs of this layer, for the driver.
type (
	// Dial asks for an offer to Peer. The driver answers with Described, and
	// reports a failure, now or later, with LinkClosed.
	Dial struct {
		Link LinkID
		Peer ring.ID
	}
	// Accept asks for an answer to an offer, as Dial asks for an offer. The driver
	// checks that the offer is Peer's: the core trusts whoever is on an open link.
	Accept struct {
		Link  LinkID
		Peer  ring.ID
		Offer []byte
	}
	// Complete hands a dialled link its answer. Both ends then get LinkOpened.
	Complete struct {
		Link   LinkID
		Answer []byte
	}
	// Hangup closes a link after what was sent on it. The core has forgotten it.
	Hangup struct{ Link LinkID }
	// Send puts a frame on an open link. A driver whose queue is full drops it.
	Send struct {
		Link  LinkID
		Frame []byte
		// Bulk may be overtaken. All other frames are small, keep their order, and go first.
		Bulk bool
		// PublishBytes is the part of the frame that publishes caused. The rest is upkeep.
		PublishBytes int
	}
	// Signal sends a frame through the server, for To's Signalled.
	Signal struct {
		To    ring.ID
		Frame []byte
	}
)

// The events of this layer.
type (
	// Received is a message for the layers above, however it came.
	Received struct {
		From    *Contact
		Message wire.Message
	}
	// Offered waits for Mesh.Accept or Mesh.Decline.
	Offered struct {
		From   *Contact
		Offer  *wire.Offer
		ViaHub bool
	}
	// Up says that a way to a contact works, or that it has joined or left a ring.
	Up struct {
		Peer    *Contact
		Relayed bool
	}
	// Introduced says that a link which this peer dialled through the server works.
	Introduced struct{ Peer *Contact }
	// Down says that the way by which a contact was reached has failed.
	Down struct{ Peer *Contact }
	// Returned gives back hops that were not acknowledged. They may have got
	// through all the same, so every routed message must be safe to repeat.
	Returned struct{ Hops []Hop }
	// Stranded is a relayed frame for which no link leads on. It waits for
	// Mesh.Detour or Mesh.GiveUp.
	Stranded struct {
		Frame *wire.Relay
		// PassingOn is set for another peer's frame.
		PassingOn bool

		lastResort func()
	}
	// Banned says that a contact sent a malformed frame.
	Banned struct{ Peer *Contact }
	// Blocked says that a link to a peer whom the server named failed to open,
	// although that peer answered or before it was asked.
	Blocked struct{}
	// Incompatible says that an offer was declined by a peer of another protocol
	// version or, if that is the same, another look-ahead.
	Incompatible struct{ Version, LookAhead uint8 }
)
