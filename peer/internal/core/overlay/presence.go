package overlay

import (
	"time"

	"example.com/pathcast/peer/internal/core/mesh"
	"example.com/pathcast/peer/internal/wire"
)

// blockedTime is how long a link that would not open is held against the way to
// the others. It outlasts one more attempt.
const blockedTime = 2*smallAskInterval + mesh.OpenWait

// Standing is how a peer stands with the server and the ring.
type Standing struct {
	Hub, HubFailed bool // neither, before the first attempt has ended
	Out            bool
	// Unanswered says that it is alone although the server names others. They may
	// be asleep, unless Blocked says that links to them fail to open.
	Unanswered, Blocked bool
	Refusal             *mesh.Incompatible // why the members will not have it
}

// Standing returns how the peer stands.
func (o *Overlay) Standing() Standing {
	j := &o.joining
	unanswered := o.leaves.alone && j.listed
	return Standing{
		Hub: j.hub, HubFailed: j.hubFailed, Out: j.out, Refusal: j.refusal,
		Unanswered: unanswered, Blocked: unanswered && o.t.Now() < j.blockedUntil,
	}
}

// JoinedAt returns when this peer last got its first neighbour.
func (o *Overlay) JoinedAt() time.Duration { return o.joining.joinedAt }

func (o *Overlay) notePresence() {
	switch {
	case o.joining.out:
		o.mesh.SetPresence(mesh.Out)
	case o.InRing():
		o.mesh.SetPresence(mesh.InRing)
	default:
		o.mesh.SetPresence(mesh.Seeking)
	}
}

// tellPresence tells the other end of each link whether it may route through this peer.
func (o *Overlay) tellPresence() {
	o.notePresence()
	for _, p := range o.mesh.Contacts() {
		if p.Link != nil {
			o.mesh.Ping(p.Link)
		}
	}
}

func (o *Overlay) becomeAlone() {
	o.leaves.alone, o.joining.refusal, o.visiting = true, nil, false
	o.leavesChanged()
	o.t.Raise(FoundAlone{})
	o.tellPresence()
}

// doubtAlone ends a time alone, until the server says again that there is nobody.
func (o *Overlay) doubtAlone() {
	o.leaves.alone, o.joining.lonelySince = false, o.t.Now()
	o.t.Raise(Interrupted{})
	o.leavesChanged()
	o.tellPresence()
}

func (o *Overlay) onFirstNeighbour() {
	j := &o.joining
	if o.leaves.alone {
		o.t.Raise(Interrupted{}) // what it knew while alone is not all that the others know
	}
	o.leaves.alone, j.refusal, j.joinedAt, j.blockedUntil = false, nil, o.t.Now(), 0
	o.tellPresence()
	o.t.Raise(Rejoined{})
}

// onLastNeighbourGone tells being left behind from being cut off. A peer that
// may be cut off stays out of any ring until the server says otherwise.
func (o *Overlay) onLastNeighbourGone(saidGoodbye bool) {
	j := &o.joining
	j.lonelySince, j.nextAsk = o.t.Now(), o.t.Now()
	o.t.Raise(Interrupted{})
	if saidGoodbye && j.hub && !o.linkedToRing() && len(o.leaves.candidates) == 0 {
		j.listed = false
		o.becomeAlone()
	} else {
		o.tellPresence()
	}
}

// StepOut says goodbye to the ring, and keeps the links.
func (o *Overlay) StepOut() {
	s := o.leaves
	if o.joining.out {
		return
	}
	o.joining.out, s.alone = true, false
	goodbye := &wire.Goodbye{Serial: o.t.NewNumber()}
	for _, p := range o.mesh.Contacts() {
		if p.Link != nil || p.Role != mesh.Stranger {
			o.mesh.Send(p, goodbye)
		}
		p.Role = mesh.Stranger
	}
	s.members, s.candidates, o.announcing.toTell = nil, nil, nil
	clear(s.byID)
	o.notePresence()
	o.leavesChanged()
}

// StepIn undoes StepOut, but not Leave.
func (o *Overlay) StepIn() {
	if j := &o.joining; j.out && !j.left {
		j.out, j.lonelySince, j.nextAsk = false, o.t.Now(), o.t.Now()
		o.notePresence()
	}
}

// Leave closes all links, after StepOut and for good.
func (o *Overlay) Leave() {
	o.joining.left = true
	for _, p := range o.mesh.Contacts() {
		for _, l := range []*mesh.Link{p.Link, p.Opening} {
			if l != nil {
				o.mesh.HangUp(l)
			}
		}
	}
}
