package overlay

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	// A keeper announces itself this often, and is forgotten after keeperTime.
	keeperInterval = time.Minute
	keeperTime     = 3 * keeperInterval
	maxKeepers     = 16
)

// A Keeper is a peer that makes itself known to the whole ring, for one term.
// It starts a new one whenever it may have missed something.
type Keeper struct {
	ID      ring.ID
	term    uint64
	heardAt time.Duration
}

// Keepers returns the other peers that are keepers. A new term is a new pointer.
func (sw *sweeper) Keepers() []*Keeper { return sw.keepers }

// StartKeeping begins a term of this peer as a keeper.
func (sw *sweeper) StartKeeping() { sw.term, sw.nextAnnounce = sw.t.NewNumber(), sw.t.Now() }

func (sw *sweeper) noteKeepers(notices []wire.KeeperNotice) {
	for _, notice := range notices {
		k := &Keeper{notice.Keeper, notice.Term, sw.t.Now() - time.Duration(notice.AgeSeconds)*time.Second}
		switch i := slices.IndexFunc(sw.keepers, func(known *Keeper) bool { return known.ID == k.ID }); {
		case k.ID == sw.t.ID():
		case i < 0 && len(sw.keepers) < maxKeepers:
			sw.keepers = append(sw.keepers, k)
		case i < 0:
		case k.term > sw.keepers[i].term:
			sw.keepers[i] = k
		case k.term == sw.keepers[i].term:
			sw.keepers[i].heardAt = max(sw.keepers[i].heardAt, k.heardAt)
		}
		sw.t.MarkDue()
	}
}

// keeperNotices tells a newcomer of the keepers without waiting for their next announcement.
func (sw *sweeper) keeperNotices() (notices []wire.KeeperNotice) {
	if sw.term != 0 {
		notices = append(notices, wire.KeeperNotice{Keeper: sw.t.ID(), Term: sw.term})
	}
	for _, k := range sw.keepers {
		age := (sw.t.Now() - k.heardAt + time.Second) / time.Second
		notices = append(notices, wire.KeeperNotice{Keeper: k.ID, Term: k.term, AgeSeconds: uint16(age)})
	}
	return notices
}

func (sw *sweeper) tickKeepers() {
	now := sw.t.Now()
	sw.keepers = slices.DeleteFunc(sw.keepers, func(k *Keeper) bool { return now-k.heardAt > keeperTime })
	if sw.term != 0 && now >= sw.nextAnnounce && len(sw.leaves.members) > 0 {
		sw.nextAnnounce = now + keeperInterval
		sw.advanceSweep(sw.addSweep(wire.Sweep{Origin: sw.t.ID(), Number: sw.t.NewNumber(), Span: ring.Whole(), KeeperTerm: sw.term}))
	}
}
