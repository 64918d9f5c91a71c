package wire

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"example.com/pathcast/peer/internal/ring"
)

// Routable is a message that travels by key. One with many keys is split on
// the way, so that each link carries its common part once.
type Routable interface {
	Message
	// Keys returns where the message is going.
	Keys() []ring.ID
	// Part returns the message for the keys with these indexes only.
	Part(indexes []int) Routable
	// Msgsize is an upper bound on the message's bytes.
	Msgsize() int
}

// A Request is a Routable that needs a holder that vouches for its keys.
type Request interface {
	Routable
	// Draw returns a number by which all peers rank the holders alike, or false
	// if only the nearest will do.
	Draw() (draw uint64, anyHolder bool)
}

// Draw implements Request. All surveys must name the same holder.
func (m *Step) Draw() (uint64, bool) { return m.Publication.draw(), !m.Survey }

// Draw implements Request.
func (m *Decide) Draw() (uint64, bool) { return m.Publication.draw(), true }

// Draw implements Request.
func (m *Put) Draw() (uint64, bool) { return 0, true }

func (p PublicationID) draw() uint64 { return p.Number + binary.BigEndian.Uint64(p.Publisher[:]) }

// Routed is one hop of a Routable, which follows it as a message of its own kind.
type Routed struct {
	Serial uint32 // for the HopAck
	Hops   uint8  // this one included
	Body   Routable
}

// MarshalMsg encodes the hop and then its body.
func (m *Routed) MarshalMsg(b []byte) ([]byte, error) {
	return appendMessage(msgp.AppendUint8(msgp.AppendUint32(b, m.Serial), m.Hops), m.Body), nil
}

// UnmarshalMsg is the inverse of MarshalMsg.
func (m *Routed) UnmarshalMsg(b []byte) (rest []byte, err error) {
	if m.Serial, b, err = msgp.ReadUint32Bytes(b); err != nil {
		return nil, err
	}
	if m.Hops, b, err = msgp.ReadUint8Bytes(b); err != nil {
		return nil, err
	}
	if len(b) == 0 {
		return nil, msgp.ErrShortBytes
	} else if m.Hops == 0 {
		return nil, errors.New("the hop is not counted, so the next would pass for the first")
	}
	body, err := newMessage(b[0])
	if err != nil {
		return nil, err
	}
	var ok bool
	if m.Body, ok = body.(Routable); !ok {
		return nil, errors.New("the body has no key")
	}
	return decodeInto(m.Body, b[1:])
}

// WordStates are the automaton's states for keywords. No element's name has a parenthesis.
var WordStates = func() (states [16]string) {
	for i := range states {
		states[i] = "/words(" + strconv.Itoa(i) + ")"
	}
	return states
}()

// StateKey returns the key of a state of the automaton. Those of the word states
// are evenly spaced, since so few hashes would put several on one peer.
func StateKey(state string) ring.ID {
	key := ring.Hash([]byte(state))
	if i := slices.Index(WordStates[:], state); i >= 0 {
		key[0] = byte(i * 256 / len(WordStates))
	}
	return key
}

// Publishing reports whether a message's bytes count as a publish's, and not as upkeep.
func Publishing(m Message) bool {
	switch m := m.(type) {
	case *Step, *Stepped, *Decide, *Decided, *Delivery, *DeliveryAck:
		return true
	case *Notice:
		return !m.NewDesk
	case *Put:
		return len(m.Writes) > 0 && m.Writes[0].Record.Kind == PointerRecord
	case *Routed:
		return Publishing(m.Body)
	case *HopAck:
		return m.Publishing
	case *Relay:
		return m.Publishing
	case *Copy:
		return m.Publishing
	case *CopyAck:
		return m.Publishing
	}
	return false
}

// CarriesDocuments reports whether a message does, or is relayed and large enough to.
func CarriesDocuments(m Message) bool {
	switch m := m.(type) {
	case *Delivery, *Decide, *Keep, *Fetched:
		return true
	case *Relay:
		return len(m.Frame) > 1<<10
	case *Routed:
		return CarriesDocuments(m.Body)
	}
	return false
}

// RecordBytes bounds the size of a message that moves records outside a publish, as a relayed one may. Any other has 0.
func RecordBytes(m Message) int {
	switch m := m.(type) {
	case *Put, *Copy, *Compared, *Relay:
		if sized, ok := m.(msgp.Sizer); ok && !Publishing(m) {
			return sized.Msgsize()
		}
	case *Routed:
		return RecordBytes(m.Body)
	}
	return 0
}

// Keys implements Routable.
func (m *Step) Keys() []ring.ID { return keysOf(m.States, StateKey) }

// Part implements Routable.
func (m *Step) Part(indexes []int) Routable {
	part := *m
	if part.States = pick(m.States, indexes); len(m.Words) > 0 {
		part.Words = pick(m.Words, indexes)
	}
	return &part
}

// Keys implements Routable. A holder of an arc's middle passes on what lies to either side.
func (m *Decide) Keys() []ring.ID { return keysOf(m.Arcs, ring.Arc.Middle) }

// Part implements Routable.
func (m *Decide) Part(indexes []int) Routable {
	return &Decide{m.Publication, pick(m.Arcs, indexes), m.Body, m.Meta}
}

// Keys implements Routable.
func (m *Put) Keys() []ring.ID {
	return keysOf(m.Writes, func(w Write) ring.ID { return w.Record.Key })
}

// Part implements Routable.
func (m *Put) Part(indexes []int) Routable { return &Put{m.Origin, pick(m.Writes, indexes)} }

// Keys implements Routable.
func (m *Delivery) Keys() []ring.ID {
	return keysOf(m.Recipients, func(r Recipient) ring.ID { return r.Subscriber })
}

// Part implements Routable.
func (m *Delivery) Part(indexes []int) Routable {
	return &Delivery{m.Envelope, pick(m.Recipients, indexes), m.Firsthand}
}

// The other Routables have one key, and so are their own only part.

func (m *Seek) Keys() []ring.ID        { return []ring.ID{m.Key} }
func (m *Probe) Keys() []ring.ID       { return []ring.ID{m.To} }
func (m *PutAck) Keys() []ring.ID      { return []ring.ID{m.To} }
func (m *Copy) Keys() []ring.ID        { return []ring.ID{m.To} }
func (m *CopyAck) Keys() []ring.ID     { return []ring.ID{m.To} }
func (m *Stepped) Keys() []ring.ID     { return []ring.ID{m.Publication.Publisher} }
func (m *Decided) Keys() []ring.ID     { return []ring.ID{m.Publication.Publisher} }
func (m *DeliveryAck) Keys() []ring.ID { return []ring.ID{m.Publisher} }

func (m *Seek) Part([]int) Routable        { return m }
func (m *Probe) Part([]int) Routable       { return m }
func (m *PutAck) Part([]int) Routable      { return m }
func (m *Copy) Part([]int) Routable        { return m }
func (m *CopyAck) Part([]int) Routable     { return m }
func (m *Stepped) Part([]int) Routable     { return m }
func (m *Decided) Part([]int) Routable     { return m }
func (m *DeliveryAck) Part([]int) Routable { return m }

func keysOf[T any](items []T, key func(T) ring.ID) []ring.ID {
	keys := make([]ring.ID, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	return keys
}

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = items[index]
	}
	return picked
}
