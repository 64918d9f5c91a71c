// Package wire defines what peers send to each other and what they store.
//
// A frame is one byte, the protocol's Version, and then any number of messages.
// A message is one byte, its kind, and then its fields as a MessagePack array.
// Decode checks every bound that does not depend on the receiver's state.
package wire

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/tinylib/msgp/msgp"
)

// Version changes with each release that changes a message. Peers of different versions do not link.
const Version = 2

// Limits on what a peer may send.
const (
	MaxFrame       = 20 << 20
	MaxBody        = 17 << 20 // a packed document: one that will not compress grows a little
	MaxName        = 1024
	MaxOutline     = 16 << 10
	MaxQuery       = 8 << 10
	MaxBindings    = 8 << 10 // all prefixes, URIs and variables of one query
	MaxRoute       = 12      // peers that a relayed frame may pass
	maxValue       = MaxBody + 4096
	maxDescription = 15 << 10
	maxPeers       = 64
	MaxArcs        = 256
	maxElements    = 1 << 21 // in all the arrays of one message
)

// A Message is a pointer to one of the types in kinds.
type Message interface {
	msgp.Marshaler
	msgp.Unmarshaler
}

// kinds gives each message its number, which is its place here.
var kinds = []Message{
	// On a link, or through the server before there is one.
	new(Decline), new(Offer), new(Answer), new(Ping), new(Release), new(Relay),
	// Between two peers that know each other.
	new(Announce), new(Beat), new(Goodbye), new(Found), new(Routed), new(HopAck),
	new(Compare), new(Compared), new(Sweep), new(Swept),
	// Routed by key.
	new(Seek), new(Probe), new(Put), new(PutAck), new(Copy), new(CopyAck),
	new(Step), new(Stepped), new(Decide), new(Decided), new(Delivery), new(DeliveryAck),
	new(Check), new(Checked), new(Enquiry), new(Whereabouts),
	new(Keep), new(KeepAck), new(Fetch), new(Fetched), new(Question), new(Reply), new(Notice),
	// On a link in a group.
	new(Hello), new(Roster),
	// Routed to a keeper, and back.
	new(Enrol), new(Enrolled),
	// On a link.
	new(Trailer),
}

var kindOf = func() map[reflect.Type]byte {
	numbers := make(map[reflect.Type]byte, len(kinds))
	for number, m := range kinds {
		numbers[reflect.TypeOf(m)] = byte(number)
	}
	return numbers
}()

// A VersionError is a frame of another protocol version.
type VersionError struct{ Version byte }

func (e VersionError) Error() string {
	return fmt.Sprintf("the frame has protocol version %d, and this peer speaks %d", e.Version, Version)
}

var errBounds = errors.New("a field is out of bounds")

// Marshal encodes a value of this package.
func Marshal(value msgp.Marshaler) []byte { return mustAppend(nil, value) }

func mustAppend(b []byte, value msgp.Marshaler) []byte {
	b, err := value.MarshalMsg(b)
	if err != nil {
		panic(err) // only foreign types can fail to encode, and there are none
	}
	return b
}

// Unmarshal decodes a value that fills the whole of data.
func Unmarshal(data []byte, value msgp.Unmarshaler) error {
	rest, err := unmarshalFirst(data, value)
	if err == nil && len(rest) > 0 {
		return errors.New("bytes follow the value")
	}
	return err
}

func unmarshalFirst(data []byte, value msgp.Unmarshaler) (rest []byte, err error) {
	if err := checkElements(data); err != nil {
		return nil, err
	}
	return value.UnmarshalMsg(data)
}

// checkElements proves that a value's arrays have the elements that their
// headers promise, and not too many, before the decoder allocates for them.
func checkElements(data []byte) (err error) {
	for seen, total := 0, 1; seen < total && err == nil; seen++ {
		var count uint32
		switch msgp.NextType(data) { //nolint:exhaustive // all others have no elements
		case msgp.ArrayType:
			count, data, err = msgp.ReadArrayHeaderBytes(data)
		case msgp.MapType:
			count, data, err = msgp.ReadMapHeaderBytes(data)
			count = 2 * min(count, maxElements)
		default:
			data, err = msgp.Skip(data)
		}
		if total += int(min(count, maxElements)); total > maxElements {
			return errBounds
		}
	}
	return err
}

// Append adds a message to a frame, and starts the frame if it is empty.
func Append(frame []byte, m Message) []byte {
	if len(frame) == 0 {
		frame = append(frame, Version)
	}
	return appendMessage(frame, m)
}

func appendMessage(b []byte, m Message) []byte {
	return mustAppend(append(b, kindOf[reflect.TypeOf(m)]), m)
}

// Decode returns the messages of a frame. They may share its memory.
func Decode(frame []byte) ([]Message, error) {
	if len(frame) == 0 || len(frame) > MaxFrame {
		return nil, fmt.Errorf("a frame of %d bytes", len(frame))
	}
	if frame[0] != Version {
		return nil, VersionError{frame[0]}
	}
	var messages []Message
	for rest := frame[1:]; len(rest) > 0; {
		m, err := newMessage(rest[0])
		if err == nil {
			rest, err = decodeInto(m, rest[1:])
		}
		if err != nil {
			return nil, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}

func newMessage(kind byte) (Message, error) {
	if int(kind) >= len(kinds) {
		return nil, fmt.Errorf("unknown kind of message %d", kind)
	}
	m, _ := reflect.TypeAssert[Message](reflect.New(reflect.TypeOf(kinds[kind]).Elem()))
	return m, nil
}

func decodeInto(m Message, data []byte) ([]byte, error) {
	rest, err := unmarshalFirst(data, m)
	if bounded, ok := m.(interface{ valid() bool }); ok && err == nil && !bounded.valid() {
		err = errBounds
	}
	if err != nil {
		return nil, fmt.Errorf("%T: %w", m, err)
	}
	return rest, nil
}

func all[T any](items []T, valid func(*T) bool) bool {
	for i := range items {
		if !valid(&items[i]) {
			return false
		}
	}
	return true
}
