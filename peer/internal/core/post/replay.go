package post

import (
	"slices"
	"time"

	"example.com/pathcast/peer/internal/core/match"
	"example.com/pathcast/peer/internal/ring"
)

// A replay joins the past that a new subscription asks for to what is being published.
//
// While it lasts this peer says that it is absent, so all goes through the backlog,
// in one order. A publisher writes mail only once its earlier documents are in
// history. So a round after its first mail finds all that it matched without this subscription.
type replay struct {
	unconfirmed []match.SubscriptionID
	confirmedMS int64
	deadline    time.Duration
	turnedAway  map[ring.ID]bool // true until mail has come from that publisher
}

func (p *Post) startReplay(id match.SubscriptionID) {
	if p.replay == nil {
		p.replay = &replay{turnedAway: map[ring.ID]bool{}}
	}
	p.replay.unconfirmed = append(p.replay.unconfirmed, id)
}

func (r *replay) turnAway(publisher ring.ID) {
	if _, known := r.turnedAway[publisher]; !known && len(r.turnedAway) < maxEarly {
		r.turnedAway[publisher] = true
	}
}

func (p *Post) replayMail(publisher ring.ID) {
	if r := p.replay; r != nil && r.turnedAway[publisher] {
		r.turnedAway[publisher] = false
		p.history.CatchUp()
	}
}

// advanceReplay reports whether the backlog must wait for it.
func (p *Post) advanceReplay() (hold bool) {
	r := p.replay
	if r == nil {
		return false
	}
	if len(r.unconfirmed) > 0 {
		r.unconfirmed = slices.DeleteFunc(r.unconfirmed, func(id match.SubscriptionID) bool {
			s, active := p.matcher.Subscription(id)
			return s.Confirmed || !active
		})
		if len(r.unconfirmed) > 0 {
			return true
		}
		r.confirmedMS, r.deadline = p.t.WallMS(), p.t.Now()+gatherTime
		p.history.CatchUpAgain()
	}
	if p.t.Now() < r.deadline {
		for _, awaited := range r.turnedAway {
			hold = hold || awaited
		}
		hold = hold || p.history.Looking()
	}
	if b := &p.backlog; !hold && (len(b.queue) == 0 && !p.history.Looking() || len(b.queue) > 0 && b.sorted && b.queue[0].StampUS/1000 > r.confirmedMS) {
		p.replay = nil
	}
	return hold
}
