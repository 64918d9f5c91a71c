package wire

import "example.com/pathcast/peer/internal/ring"

//go:generate go run github.com/tinylib/msgp -io=false -tests=false
//msgp:tuple Enquiry Whereabouts

// An Enquiry asks a passing subscriber whether it is still there. If it is not,
// the peer nearest to its id answers.
type Enquiry struct {
	From, Subscriber ring.ID
	MissingSeconds   uint16 // as far as the sender knows
	Dropped          bool   // the sender has dropped its records
}

// Whereabouts answers an Enquiry. A passing peer also sends it unasked as it leaves.
type Whereabouts struct {
	To, Subscriber ring.ID
	Presence       Presence
	MissingSeconds uint16
	Farewell       *Seal // with Gone: the subscriber's own, on these fields with no To
}

// Presence is what is known of a passing subscriber.
type Presence uint8

// The kinds of presence.
const (
	Present Presence = iota
	Told             // present, and it knows that its records were dropped
	Missing
	Gone // it has left, and its identity with it
)

func (m *Enquiry) Keys() []ring.ID         { return []ring.ID{m.Subscriber} }
func (m *Whereabouts) Keys() []ring.ID     { return []ring.ID{m.To} }
func (m *Enquiry) Part([]int) Routable     { return m }
func (m *Whereabouts) Part([]int) Routable { return m }

func (m *Whereabouts) valid() bool { return m.Presence <= Gone }
