package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Enrol Enrolled

// MaxPushSubscription bounds a browser's push subscription, as JSON, and a keeper's key.
const MaxPushSubscription = 4096

// Enrol asks a keeper for its Web Push key and, with a subscription, to push the sender's mail there.
type Enrol struct {
	To           ring.ID
	Number       uint64 // the highest counts
	Subscription []byte
	Seal         *Seal
}

// Enrolled answers an Enrol, once that is stored.
type Enrolled struct {
	To     ring.ID
	Number uint64
	Key    string // empty if the keeper cannot push, or takes no more
	Seal   *Seal
}

// An Enrolment is what a keeper stores of an Enrol. It is a map.
type Enrolment struct {
	Number       uint64
	Subscription []byte
	Author       [32]byte // the key of the subscriber's person
	Until        Day
}

func (m *Enrol) Keys() []ring.ID        { return []ring.ID{m.To} }
func (m *Enrolled) Keys() []ring.ID     { return []ring.ID{m.To} }
func (m *Enrol) Part([]int) Routable    { return m }
func (m *Enrolled) Part([]int) Routable { return m }

func (m *Enrol) valid() bool    { return len(m.Subscription) <= MaxPushSubscription }
func (m *Enrolled) valid() bool { return len(m.Key) <= MaxPushSubscription }
