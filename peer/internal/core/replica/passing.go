package replica

import (
	"maps"
	"slices"
	"time"

	"example.com/pathcast/internal/sorting"
	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// A passing subscriber has no storage, so once it has stopped it can neither
// return nor cancel. Each holder of its records therefore asks after it, and
// drops them when it has been missing for a while. Silence proves nothing: only
// a peer that vouches for the subscriber's id can say that it is missing. And
// since it may only be asleep or cut off, the holder goes on trying to tell it.

const (
	// With the 10 s in which a silent peer is dropped, these add up to 95 s.
	enquiryInterval = 30 * time.Second
	doubtInterval   = 10 * time.Second
	missingTime     = 45 * time.Second
	spareTime       = 2 * time.Second
	// rememberTime is how long a subscriber with no records here is remembered.
	// One that was away for longer has noticed that itself.
	rememberTime = 10 * time.Minute
	// maxRemembered bounds those subscribers, and the holders that ask after this peer.
	maxRemembered = 4096
)

// A passer is a passing subscriber, as one of its holders or the peer nearest to its id knows it.
type passer struct {
	places       map[wire.Place]bool // of its records here
	missing      bool
	missingSince time.Duration
	farewell     *wire.Seal // if it has gone
	untold       bool       // that its records were dropped
	askAt        time.Duration
	sparedUntil  time.Duration // records that have just come may be ahead of the news that it is back
	forgetAt     time.Duration // if it has no records by then
}

type passers struct {
	byID      map[ring.ID]*passer
	due       time.Duration             // no passer needs anything before this
	enquirers map[ring.ID]time.Duration // when each last asked after this peer
}

func (s *passers) get(id ring.ID, now time.Duration) *passer {
	if s.byID[id] == nil {
		s.byID[id] = &passer{places: map[wire.Place]bool{}, forgetAt: now + rememberTime}
	}
	return s.byID[id]
}

// remember is get for a subscriber that this peer may have only heard of. It returns nil if there is no room.
func (s *passers) remember(id ring.ID, now time.Duration) *passer {
	if s.byID[id] == nil && len(s.byID) >= maxRemembered {
		return nil
	}
	return s.get(id, now)
}

// noteMissing takes word that the subscriber has been missing for some time.
func (p *passer) noteMissing(now time.Duration, seconds uint16) {
	if since := now - time.Duration(seconds)*time.Second; !p.missing || since < p.missingSince {
		p.missing, p.missingSince = true, since
	}
}

func (p *passer) missingSeconds(now time.Duration) uint16 {
	if !p.missing {
		return 0
	}
	return uint16(min(now-p.missingSince, missingTime) / time.Second)
}

// watch starts to ask after the subscriber of a new record, if it is a passing one.
func (r *Replica) watch(held *records.Held) {
	if held.Kind != wire.PassingRecord || held.Subscription.Subscriber == r.t.ID() {
		return
	}
	p := r.passers.get(held.Subscription.Subscriber, r.t.Now())
	if len(p.places) == 0 {
		p.askAt, p.sparedUntil, r.passers.due = 0, r.t.Now()+spareTime, 0
		r.t.MarkDue()
	}
	p.places[held.Place()] = true
}

func (r *Replica) unwatch(held *records.Held) {
	if held != nil && held.Kind == wire.PassingRecord {
		if p := r.passers.byID[held.Subscription.Subscriber]; p != nil {
			delete(p.places, held.Place())
			p.forgetAt = r.t.Now() + rememberTime
		}
	}
}

// doubtStored gives those of an earlier run no more time: the first word that one is missing settles it.
func (r *Replica) doubtStored() {
	for held := range r.All() {
		r.watch(held)
	}
	for _, p := range r.passers.byID {
		p.missing, p.missingSince, p.sparedUntil = true, -missingTime, 0
	}
}

// notePresent follows a change of the leaf set.
func (r *Replica) notePresent() {
	for _, n := range r.neighbours {
		if p := r.passers.byID[n.ID]; p != nil {
			p.missing = false
		}
	}
}

func (r *Replica) tickPassers() {
	if len(r.passers.byID) > 0 && r.t.Now() >= r.passers.due {
		r.t.MarkDue()
	}
	maps.DeleteFunc(r.passers.enquirers, func(_ ring.ID, at time.Duration) bool { return r.t.Now()-at > 2*enquiryInterval })
}

func (r *Replica) enquire() {
	s, now := &r.passers, r.t.Now()
	if now < s.due || !r.overlay.InRing() {
		return
	}
	s.due = now + enquiryInterval
	for _, id := range slices.SortedFunc(maps.Keys(s.byID), ring.ID.Compare) {
		switch p := s.byID[id]; {
		case len(p.places) == 0 && now >= p.forgetAt:
			delete(s.byID, id)
		case len(p.places) == 0 && !p.untold:
		case p.farewell != nil:
			r.dropRecordsOf(p)
		default:
			if now >= p.askAt {
				p.askAt = now + doubtInterval
				r.overlay.Route(&wire.Enquiry{From: r.t.ID(), Subscriber: id, MissingSeconds: p.missingSeconds(now), Dropped: p.untold})
			}
			s.due = min(s.due, p.askAt)
		}
	}
}

// OnEnquiry takes an Enquiry that can get no nearer, and reports false if it must wait.
func (r *Replica) OnEnquiry(m *wire.Enquiry) bool {
	now, answer := r.t.Now(), &wire.Whereabouts{To: m.From, Subscriber: m.Subscriber}
	switch {
	case m.Subscriber == r.t.ID():
		if len(r.passers.enquirers) < maxRemembered {
			r.passers.enquirers[m.From] = now
		}
		if m.Dropped {
			answer.Presence = wire.Told
			r.t.Raise(overlay.Rejoined{})
		}
	case !r.Oversees(m.Subscriber) || r.neighbour(m.Subscriber) != nil:
		return false
	default:
		answer.Presence = wire.Missing
		if p := r.passers.remember(m.Subscriber, now); p != nil {
			p.noteMissing(now, m.MissingSeconds)
			if answer.MissingSeconds = p.missingSeconds(now); p.farewell != nil {
				answer.Presence, answer.Farewell = wire.Gone, p.farewell
			}
		}
	}
	r.overlay.Route(answer)
	return true
}

// OnWhereabouts takes word of a passing subscriber.
func (r *Replica) OnWhereabouts(m *wire.Whereabouts) {
	now := r.t.Now()
	p := r.passers.remember(m.Subscriber, now)
	if p == nil {
		return
	}
	switch m.Presence {
	case wire.Present, wire.Told:
		if p.missing, p.untold = false, p.untold && m.Presence != wire.Told; !p.untold {
			p.askAt = now + enquiryInterval
		}
	case wire.Missing:
		if p.noteMissing(now, m.MissingSeconds); len(p.places) == 0 {
			p.askAt = now + enquiryInterval
		} else if now < p.sparedUntil {
			p.askAt, r.passers.due = p.sparedUntil, min(r.passers.due, p.sparedUntil)
		} else if now-p.missingSince >= missingTime {
			r.dropRecordsOf(p)
			p.untold, p.askAt, r.passers.due = true, now, now
		}
	case wire.Gone:
		if r.notary.Genuine(&wire.Whereabouts{Subscriber: m.Subscriber, Presence: wire.Gone}, m.Farewell) && m.Farewell.Signer() == m.Subscriber {
			r.dropRecordsOf(p)
			p.farewell, p.untold = m.Farewell, false
		}
	}
}

func (r *Replica) dropRecordsOf(p *passer) {
	for _, place := range sorting.Of(maps.Keys(p.places), wire.Place.Compare) {
		r.Discard(r.store.Get(place.Key, place.ID))
	}
	p.places = map[wire.Place]bool{} // an emptied map keeps its memory
}

// Vanish tells all that may hold this passing peer's records, or be asked after it, that it will not be back.
func (r *Replica) Vanish() {
	told := slices.Collect(maps.Keys(r.passers.enquirers))
	for _, n := range r.neighbours {
		told = append(told, n.ID)
	}
	slices.SortFunc(told, ring.ID.Compare)
	farewell := r.notary.Seal(&wire.Whereabouts{Subscriber: r.t.ID(), Presence: wire.Gone})
	for _, id := range slices.Compact(told) {
		r.overlay.Route(&wire.Whereabouts{To: id, Subscriber: r.t.ID(), Presence: wire.Gone, Farewell: farewell})
	}
}
