// Package replica keeps records on the ring, so that they outlive their holders
// and an empty answer means that there is none.
//
// A peer claims the keys to which it is among the 4 nearest, and holds their
// records. It vouches for those keys of its claim to which it has every write
// that was ever acknowledged, and serves only those:
//
//	ring     ──a───────b──────c─────P──────d───────e──────f──
//	claim            ├──────────────────────────────────┤
//	vouched          ├─────────────────────────┤  ◄ being compared
//
// Three rules keep that true.
//
//  1. Only a holder that vouches acknowledges a write, and only when every
//     neighbour that claims the key has it (replicate.go).
//  2. To start vouching, a peer compares records with every neighbour that claims
//     the key, and its request carries its own claim (compare.go). Any write that
//     one of them coordinates is then in its answer, or waits for this peer. One
//     of them must vouch; if none does, a recall asks everybody (recall.go).
//  3. A peer stops vouching when it may have been dropped: it slept, no
//     neighbour has lately said that it hears it, or it meets a stranger that
//     vouches for the same keys (vouch.go).
package replica

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Overlay is the layer below, as [overlay.Overlay] describes it.
type Overlay interface {
	InRing() bool
	Alone() bool
	Neighbours() []*overlay.Neighbour
	Span() ring.Arcs
	AwaitingNear() bool
	Visiting() bool
	SetLaden(bool)
	Advertise(claim, vouched ring.Arcs)
	Announcement(*overlay.Neighbour) wire.Announce

	Send(to ring.ID, m wire.Message)
	Route(wire.Routable)
	Resend(wire.Routable)
	NextHop(key ring.ID) *mesh.Contact
	Steer(overlay.Packet, func(key ring.ID) *mesh.Contact)
	Unpark()

	CensusTaken() bool
	Recall(number uint64, arcs ring.Arcs)
	CancelRecall()
	Contributed(e overlay.Recalled, arrived bool)
	Keepers() []*overlay.Keeper
	StartKeeping()
}

// Changed is the event of a record's arrival, change or end at this holder. Old or New may be nil.
type Changed struct{ Old, New *records.Held }

// An Author returns the records in some arcs that this peer has written and stands by.
type Author func(ring.Arcs) []wire.Record

// A Replica is the records that one peer holds, and its writes to other holders.
type Replica struct {
	t       *turn.Turn
	overlay Overlay
	keeper  bool // it holds every record, not only those of its claim
	ladenAt int
	author  Author
	notary  Notary
	room    room

	store      records.Store
	neighbours []*neighbour
	holders    []ring.ID // this peer and its neighbours but for visitors, clockwise
	vouching   vouching
	recall     recall
	handing    handing
	puts       puts
	passers    passers

	replications []*replication
	shipments    []*shipment
	sieves       []*sieve
	polls        []*poll
	brought      []broughtRecord
	underWay     map[writeName]bool
	copies       unackedCopies
	fetching     map[ring.ID]time.Duration // until when a neighbour counts as being amid a comparison
	feeds        map[*overlay.Keeper]*feed
}

// Config is what a peer is as a holder.
type Config struct {
	Keeper bool
	// LadenAt is how many records are too many for a guest to copy; 0 for about a page.
	LadenAt int
	Notary  Notary
	// Quota is how many bytes of records one member may write here; 0 is the usual.
	Quota int
}

// New starts with the records that an earlier run held.
func New(t *turn.Turn, below Overlay, config Config, stored turn.Stored) (*Replica, error) {
	r := &Replica{
		t: t, overlay: below, keeper: config.Keeper, ladenAt: cmp.Or(config.LadenAt, 1000), author: func(ring.Arcs) []wire.Record { return nil },
		notary: config.Notary, room: room{quota: cmp.Or(config.Quota, usualQuota), byPayer: map[[32]byte]int{}},
		puts:     puts{byTicket: map[uint64]*put{}, byDigest: map[uint64]*put{}},
		passers:  passers{byID: map[ring.ID]*passer{}, enquirers: map[ring.ID]time.Duration{}},
		underWay: map[writeName]bool{}, copies: unackedCopies{byTicket: map[uint64]unackedCopy{}},
		fetching: map[ring.ID]time.Duration{}, feeds: map[*overlay.Keeper]*feed{},
	}
	err := stored.Each(recordPrefix, func(_ string, value []byte) error {
		var record wire.Record
		err := wire.Unmarshal(value, &record)
		r.charge(r.store.Merge(record))
		return err
	})
	r.handing.inherited = r.store.Len() > 0
	r.doubtStored()
	return r, err
}

// Register names the source of this peer's own records, which recalls ask for too.
func (r *Replica) Register(author Author) { r.author = author }

// Handle takes an event of the overlay.
func (r *Replica) Handle(e turn.Event) {
	switch e := e.(type) {
	case overlay.LeavesChanged:
		r.reclaim()
		r.restartPolls()
		r.notePresent()
	case overlay.SessionEnded:
		r.voidComparison(e)
		r.finishBringing(e.Peer)
	case overlay.Counted:
		r.renewLease(e.At)
	case overlay.Interrupted:
		r.stopVouching()
	case overlay.FoundAlone:
		r.hold(r.prove(r.author(ring.Whole()))) // alone, a recall ends at once
	case overlay.Recalled:
		r.contribute(e)
	case overlay.RecallEnded:
		r.endRecall(e.Number)
	}
}

// Tick runs the timers.
func (r *Replica) Tick() {
	r.tickVouching()
	if at := r.handing.at; at != 0 && r.t.Now() >= at {
		r.handOn()
	}
	if len(r.replications) > 0 {
		r.recheckReplications()
	}
	r.tickShipments()
	r.tickSieves()
	r.tickPolls()
	r.tickPassers()
	r.tickPuts()
	r.tickBrought()
	maps.DeleteFunc(r.feeds, func(k *overlay.Keeper, _ *feed) bool { return !slices.Contains(r.overlay.Keepers(), k) })
}

// Advance does the work that has become due.
func (r *Replica) Advance() {
	r.overlay.SetLaden(r.store.Len() >= r.ladenAt)
	r.enquire()
	r.advanceVouching()
	r.advanceReplications()
	r.feedKeepers()
	r.advanceSieves()
	r.sendPuts()
}
