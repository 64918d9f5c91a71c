package history

import (
	"time"

	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

// Whose logs are read, and when. Reading a log again is cheap and always safe, so
// these rules decide only how soon a missed document arrives.
//
// A peer reads the log of each new neighbour. A round reads everybody's. In a
// ring of up to modestRing peers there is a round after each return or meeting, and now and
// then. A larger ring cannot afford that, and needs it only if it has broken:
// while every key has had a holder, each publish has found each subscription. So
// there a peer that returns has a round only if the ring has had a recall since
// it last knew it, and then also tells all others to have one, if it has documents.
const (
	modestRing    = 32
	roundInterval = 10 * time.Minute
	// settleTime is how long after a return documents may still be stored that were matched without this peer.
	settleTime = 45 * time.Second
	// roundRest keeps rounds apart, and a peer that did not answer from being asked without pause.
	roundRest = 3 * time.Second
	// leaves is the size of a full leaf set.
	leaves      = 16
	repairTime  = 30 * time.Second
	meetingTime = 1500 * time.Millisecond
)

type rounds struct {
	met, unanswered peerQueue
	retryAt         time.Duration

	span   ring.Arcs // when the leaf set was last full
	spanAt time.Duration

	newcomer     bool // the only ring that this identity has been in is the large one that it is in
	returned     bool // it was in a ring before it last joined
	rejoinedAt   time.Duration
	rejoinedMS   int64
	repeats      []time.Duration // when the next rounds after a return are due
	again        []time.Duration // and those of CatchUpAgain
	afterMeeting []time.Duration // and those that follow a new neighbour
	wanted       bool            // one is due as soon as may be
	prompted     bool            // so is one that only catches up
	startedAt    time.Duration
	copiedAt     time.Duration // the start of the last that was wanted
	rolling      bool
	everybody    bool // the one that is wanted must reach everybody

	newsDue      bool
	newsMS       int64         // the last that it has had a round for
	newsRest     time.Duration // until then more news waits
	foreignBreak int64         // a break that it has acted on, and will have honoured once its rounds end
}

func (r *rounds) rejoin(t *turn.Turn) {
	now := t.Now()
	r.returned = r.rejoinedMS != 0 || t.Memo().SeenMS != 0
	r.newcomer = !r.returned
	r.rejoinedAt, r.rejoinedMS, r.repeats = now, t.WallMS(), []time.Duration{now, now + 2*roundRest, now + settleTime/3, now + settleTime}
}

func (r *rounds) justBack() bool { return r.returned && len(r.repeats) > 0 }

// follow plans a round after a meeting. The new neighbour may bring a document that was matched
// in another ring, and is stored only in a moment. One that takes longer than staleAfter is news.
func (r *rounds) follow(now time.Duration) {
	if n := len(r.afterMeeting); n == 0 || r.afterMeeting[n-1] < now+staleAfter+roundRest {
		r.afterMeeting = append(r.afterMeeting, now+staleAfter+4*roundRest)
	}
}

func (r *rounds) missed(id ring.ID) { r.unanswered.add(id) }

func (r *rounds) imminent(now time.Duration) bool {
	return r.wanted || r.prompted || r.rolling || len(r.met.ids) > 0 || len(r.repeats) > 0 && now >= r.repeats[0]
}

// CatchUp has a round soon, since a document is known to be missing.
func (h *History) CatchUp() { h.rounds.wanted = true }

// CatchUpAgain has a round now, and another once all has been kept that was matched until now.
func (h *History) CatchUpAgain() {
	now := h.t.Now()
	h.rounds.wanted, h.rounds.everybody, h.rounds.again = true, true, []time.Duration{now + roundRest, now + settleTime}
}

// span returns the stretch of the ring in which this peer knows everybody. A leaf
// set that has just lost a member looks like a whole small ring, until it is repaired.
func (h *History) span() ring.Arcs {
	r, count := &h.rounds, len(h.ring.Neighbours())
	if count >= leaves {
		r.span, r.spanAt = h.ring.Span(), h.t.Now()
	} else if r.span == nil || count < leaves/2 || h.t.Now()-r.spanAt > repairTime {
		return ring.Whole()
	}
	return r.span
}

func (h *History) small() bool { return h.span().Equal(ring.Whole()) }

// meeting reports whether the ring may only seem small, since this peer has yet to hear from its neighbours.
func (h *History) meeting(patience time.Duration) bool {
	return h.small() && !h.ring.Alone() && h.t.Now() < h.rounds.rejoinedAt+patience
}

// size estimates the number of peers in a ring that is not small.
func (h *History) size() float64 { return leaves / h.span().Fraction() }

func (h *History) modest() bool { return h.size() <= modestRing }

// exists reports whether anybody is known to have a document.
func (h *History) exists() bool { return !h.t.Expired(h.ring.Rumours().KeptUntil) }

func (h *History) setHonoured(breakMS int64) {
	if memo := h.t.Memo(); memo.BreakMS != breakMS {
		memo.BreakMS = breakMS
		h.t.SaveMemo()
	}
}

func (h *History) tickRounds() {
	r, now := &h.rounds, h.t.Now()
	if h.t.Memo().BreakMS != 0 && h.meeting(4*meetingTime) {
		return // it was last in a large ring, and most likely is again
	}
	h.followBreaks()
	h.followEndings()
	if r.newsDue {
		r.newsDue = false
		h.ring.Spread(wire.Rumours{NewsMS: max(h.t.WallMS(), h.ring.Rumours().NewsMS+1)})
	}
	if newsMS := h.ring.Rumours().NewsMS; newsMS > r.newsMS && (now >= r.newsRest || h.modest()) {
		// A ring that keeps breaking has news without end, and a round costs one question for each peer.
		r.newsRest = now + time.Duration(float64(roundRest)*h.size()/modestRing)
		// News from before this run was about a ring that had broken, which followBreaks sees to.
		// In a modest ring only a keeper copies for it: holders would fetch the copies that are on their way.
		fresh := newsMS >= r.rejoinedMS-settleTime.Milliseconds()
		r.wanted, r.prompted, r.newsMS = r.wanted || fresh && (!h.modest() || h.config.Keeper), r.prompted || fresh, newsMS
	}
	for ; len(r.repeats) > 0 && now >= r.repeats[0]; r.repeats = r.repeats[1:] {
		last := len(r.repeats) == 1
		r.wanted = r.wanted || h.small() || (last || len(r.repeats) == 3) && h.modest() || last && r.foreignBreak != 0
	}
	for ; len(r.again) > 0 && now >= r.again[0]; r.again = r.again[1:] {
		r.wanted = true
	}
	for ; len(r.afterMeeting) > 0 && now >= r.afterMeeting[0]; r.afterMeeting = r.afterMeeting[1:] {
		r.wanted = r.wanted || h.modest()
	}
	r.wanted = r.wanted || h.modest() && now-r.copiedAt > roundInterval
	h.visitNeighbours()
	switch {
	case !r.wanted && !r.prompted:
	case !h.exists():
		r.wanted, r.prompted, r.startedAt, r.copiedAt = false, false, now, now
	case !r.rolling && (h.small() || now >= r.startedAt+roundRest && h.catchingUp.atRest()):
		h.startRound()
	}
}

// followBreaks compares the ring's last recall with the last that this peer has no cause to act on.
func (h *History) followBreaks() {
	r, breakMS := &h.rounds, h.ring.Rumours().BreakMS
	returning := len(r.repeats) > 0
	switch {
	case h.small():
		if r.newcomer = r.newcomer && h.meeting(meetingTime); h.ring.Alone() || h.t.Now()-r.rejoinedAt > settleTime/3 {
			h.setHonoured(0) // a small ring's past says nothing of a large one's
		}
	case r.newcomer: // its subscriptions have counted nowhere else
		h.setHonoured(breakMS)
	case (returning || h.t.Memo().BreakMS == 0) && breakMS != h.t.Memo().BreakMS && breakMS != r.foreignBreak:
		wanted := h.subscriber.Wanted()
		r.foreignBreak, r.newsDue = breakMS, len(h.log.entries) > 0
		r.wanted = r.wanted || wanted != nil && wanted.SinceMS < r.rejoinedMS || h.config.Keeper
		if !r.wanted {
			r.foreignBreak = 0
			h.setHonoured(breakMS)
		}
	case r.foreignBreak != 0 && (returning || h.Looking() || len(h.catchingUp.visits) > 0):
	default:
		r.foreignBreak = 0
		h.setHonoured(breakMS)
	}
}

// visitNeighbours makes due the new neighbours, those that did not answer, and
// all of them if this peer claims more than it did.
func (h *History) visitNeighbours() {
	r, c := &h.rounds, &h.copying
	if shelves := h.shelves(); !shelves.Equal(c.claim) {
		for _, n := range h.ring.Neighbours() {
			if h.exists() && (h.small() || n.Claim.Overlaps(shelves)) && len(shelves.Minus(c.claim)) > 0 {
				c.due.add(n.ID)
			}
		}
		c.claim, c.claimedAt = shelves, h.t.Now()
	}
	for id, ok := r.met.take(anyPeer); ok; id, ok = r.met.take(anyPeer) {
		if !h.neighbour(id) || !h.modest() {
			continue
		}
		if r.follow(h.t.Now()); h.exists() {
			h.visit(true, id)
		}
	}
	if h.t.Now() < r.retryAt {
		return
	}
	for id, ok := r.unanswered.take(anyPeer); ok; id, ok = r.unanswered.take(anyPeer) {
		if r.retryAt = h.t.Now() + roundRest; h.neighbour(id) || id == h.t.ID() {
			h.visit(true, id)
		}
	}
}

func (h *History) visit(copying bool, peers ...ring.ID) {
	for _, id := range peers {
		h.catchingUp.due.add(id)
		if copying && id != h.t.ID() && (h.config.Keeper || h.neighbour(id)) {
			h.copying.due.add(id)
		}
	}
}

func (h *History) startRound() {
	r := &h.rounds
	everybody, copying := r.everybody, r.wanted
	if r.wanted, r.prompted, r.everybody, r.startedAt = false, false, false, h.t.Now(); copying {
		r.copiedAt = r.startedAt
	}
	if !everybody && (h.small() || h.subscriber.Wanted() == nil && !h.config.Keeper) {
		peers, _ := h.known()
		h.visit(copying, peers...)
		return
	}
	r.rolling = true
	h.roll(func(peers []ring.ID, all bool) {
		r.rolling, r.wanted = false, r.wanted || !all
		h.visit(copying, peers...)
	})
}

// followEndings has a round if a document has been ended, and this peer, which may have it, did not get the notice.
func (h *History) followEndings() {
	r, memo, endedMS := &h.rounds, h.t.Memo(), h.ring.Rumours().EndedMS
	if endedMS <= memo.EndedMS || len(r.repeats) == 0 && h.t.WallMS()-endedMS < settleTime.Milliseconds() {
		return
	}
	wanted := h.subscriber.Wanted()
	if len(h.log.entries) > 0 || wanted != nil && wanted.SinceMS < endedMS {
		r.wanted, r.everybody = true, true
	}
	memo.EndedMS = endedMS
}
