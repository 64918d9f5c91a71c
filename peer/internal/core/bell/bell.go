// Package bell lets an absent subscriber hear of its mail. The subscriber enrols
// a browser's push subscription with one keeper. That keeper holds a copy of all
// mail, and has its driver push what a person would read of each new piece.
package bell

import (
	"iter"
	"slices"

	"example.com/pathcast/peer/internal/core/overlay"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/ring"
	"example.com/pathcast/peer/internal/wire"
)

const (
	enrolmentPrefix = turn.StatePrefix + "push/" // + subscriber: wire.Enrolment

	maxEnrolments = 10_000
	// enrolmentDays is as long as a subscription lasts while its owner is away.
	enrolmentDays = 32
)

// Ring is what this layer needs of [overlay.Overlay].
type Ring interface {
	InRing() bool
	Keepers() []*overlay.Keeper
	Route(wire.Routable)
}

// Records is what this layer needs of [replica.Replica].
type Records interface {
	All() iter.Seq[*records.Held]
	Get(key, id ring.ID) *records.Held
}

// History is what this layer needs of [history.History].
type History interface {
	Fetch(wanted wire.Brief, shelf *ring.ID, sources []ring.ID, then func(*wire.Kept))
	State(*wire.Label) wire.Effect
}

// Config is what a peer is to this layer.
type Config struct {
	Key    string // its public key for Web Push; empty unless it is a keeper that pushes
	Sealer *job.Sealer
	// Role gives that of the person with a key. Outside a group everybody has the highest.
	Role func(person [32]byte) wire.Role
}

// Answered is the output of a keeper's answer to Enrol.
type Answered struct {
	Keeper ring.ID
	Number uint64
	Key    string // empty if it will not push
}

// A Bell is one peer's part in Web Push.
type Bell struct {
	t       *turn.Turn
	ring    Ring
	records Records
	history History
	config  Config

	enrolled map[ring.ID]*wire.Enrolment
	ringing  ringing
}

// New starts with the enrolments of an earlier run.
func New(t *turn.Turn, peers Ring, held Records, kept History, config Config, stored turn.Stored) (*Bell, error) {
	b := &Bell{t: t, ring: peers, records: held, history: kept, config: config, enrolled: map[ring.ID]*wire.Enrolment{}}
	return b, stored.EachOfPeer(enrolmentPrefix, func(subscriber ring.ID, value []byte) error {
		b.enrolled[subscriber] = new(wire.Enrolment)
		return wire.Unmarshal(value, b.enrolled[subscriber])
	})
}

// Keepers returns those that could be asked.
func (b *Bell) Keepers() (ids []ring.ID) {
	for _, k := range b.ring.Keepers() {
		ids = append(ids, k.ID)
	}
	return ids
}

// Enrol asks a keeper for its key and, with a subscription, to push there. Answered
// may follow. If it does not, the caller repeats this with the same number.
func (b *Bell) Enrol(keeper ring.ID, number uint64, subscription []byte) {
	m := &wire.Enrol{To: keeper, Number: number, Subscription: subscription}
	m.Seal = b.config.Sealer.SealAsPerson(m)
	b.ring.Route(m)
}

// OnEnrol takes a subscriber's request.
func (b *Bell) OnEnrol(m *wire.Enrol) {
	if !b.config.Sealer.Genuine(&wire.Enrol{To: m.To, Number: m.Number, Subscription: m.Subscription}, m.Seal) || b.config.Role(m.Seal.Person()) == wire.Removed {
		return
	}
	subscriber := m.Seal.Signer()
	old, answer := b.enrolled[subscriber], &wire.Enrolled{To: subscriber, Number: m.Number, Key: b.config.Key}
	if old == nil && len(b.enrolled) >= maxEnrolments {
		answer.Key = ""
	}
	if answer.Key != "" && len(m.Subscription) > 0 && (old == nil || old.Number < m.Number) {
		b.enrolled[subscriber] = &wire.Enrolment{
			Number: m.Number, Subscription: m.Subscription, Author: m.Seal.Person(), Until: b.t.Today() + enrolmentDays,
		}
		b.t.Save(enrolmentPrefix+subscriber.String(), wire.Marshal(b.enrolled[subscriber]))
	}
	answer.Seal = b.config.Sealer.SealAsPerson(answer)
	b.t.AfterWrite(func() { b.ring.Route(answer) })
}

// OnEnrolled takes a keeper's answer. Whoever has the key can put any words on a
// phone's screen, so in a group it must be the host or an admin.
func (b *Bell) OnEnrolled(m *wire.Enrolled) {
	if !b.config.Sealer.Genuine(&wire.Enrolled{To: m.To, Number: m.Number, Key: m.Key}, m.Seal) {
		return
	}
	answered := Answered{Keeper: m.Seal.Signer(), Number: m.Number}
	if b.config.Role(m.Seal.Person()) >= wire.Host {
		answered.Key = m.Key
	}
	b.t.Emit(answered)
}

// Drop ends the enrolments of a subscription that its push service no longer knows.
func (b *Bell) Drop(subscription []byte) {
	b.forget(func(e *wire.Enrolment) bool { return slices.Equal(e.Subscription, subscription) })
}

// Daily ends the enrolments that were not renewed.
func (b *Bell) Daily() { b.forget(func(e *wire.Enrolment) bool { return b.t.Expired(e.Until) }) }

func (b *Bell) forget(doomed func(*wire.Enrolment) bool) {
	for subscriber, e := range b.enrolled {
		if doomed(e) {
			delete(b.enrolled, subscriber)
			b.t.Erase(enrolmentPrefix + subscriber.String())
		}
	}
}
