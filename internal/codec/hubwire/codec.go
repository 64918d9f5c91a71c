package hubwire

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
)

const (
	kindRefusal = iota
	kindChallenge
	kindHello
	kindServers
	kindMembers
	kindAsk
	kindSignal
	kindPing
	kindPong
)

// The errors of Decode.
var (
	ErrMalformed = errors.New("malformed signaling message")
	ErrTooLarge  = errors.New("a signaling message is over the limit of 16 KiB")
	ErrVersion   = errors.New("the peer and the server speak different versions of the signaling protocol")
)

// Encode returns the frame for a message.
func Encode(m Message) []byte { return m.appendTo(nil) }

// IsText reports whether a peer sends m as a text frame.
func IsText(m Message) bool {
	_, isAsk := m.(Ask)
	return isAsk
}

func (Ask) appendTo(b []byte) []byte  { return append(b, kindAsk) }
func (Ping) appendTo(b []byte) []byte { return append(b, kindPing) }
func (Pong) appendTo(b []byte) []byte { return append(b, kindPong) }

func (r Refusal) appendTo(b []byte) []byte {
	return append(append(b, kindRefusal, byte(r.Reason)), r.Detail...)
}

func (c Challenge) appendTo(b []byte) []byte {
	b = append(append(b, kindChallenge, c.Version), c.Nonce[:]...)
	return binary.BigEndian.AppendUint64(b, uint64(c.TimeMS))
}

func (h Hello) appendTo(b []byte) []byte {
	return append(append(append(b, kindHello, h.Version), h.Key[:]...), h.Signature[:]...)
}

func (s Signal) appendTo(b []byte) []byte {
	return append(append(append(b, kindSignal), s.Peer[:]...), s.Payload...)
}

func (m Members) appendTo(b []byte) []byte {
	b = append(b, kindMembers)
	for _, id := range m {
		b = hex.AppendEncode(b, id[:])
	}
	return b
}

func (s Servers) appendTo(b []byte) []byte {
	b = append(b, kindServers)
	for _, server := range s {
		for _, text := range []string{server.URL, server.Username, server.Credential} {
			b = append(binary.BigEndian.AppendUint16(b, uint16(len(text))), text...)
		}
	}
	return b
}

// Decode reads a frame from either side. A Signal's payload is part of frame.
func Decode(frame []byte) (Message, error) {
	if len(frame) > MaxFrame {
		return nil, ErrTooLarge
	}
	if len(frame) >= 2 && (frame[0] == kindChallenge || frame[0] == kindHello) && frame[1] != Version {
		return nil, ErrVersion
	}
	r := reader{rest: frame}
	m := r.message()
	if m == nil || r.bad || len(r.rest) > 0 {
		return nil, ErrMalformed
	}
	return m, nil
}

// A reader yields zeros past the end of its frame, and remembers that it did.
type reader struct {
	rest []byte
	bad  bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.bad = nil, true
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte   { return r.take(1)[0] }
func (r *reader) id() ID       { return ID(r.take(len(ID{}))) }
func (r *reader) tail() []byte { return r.take(len(r.rest)) }
func (r *reader) text() string { return string(r.take(int(binary.BigEndian.Uint16(r.take(2))))) }

func (r *reader) hexID() (id ID) {
	digits := r.take(hex.EncodedLen(len(id)))
	if _, err := hex.Decode(id[:], digits); err != nil || hex.EncodeToString(id[:]) != string(digits) {
		r.bad = true
	}
	return id
}

func (r *reader) message() Message {
	switch r.byte() {
	case kindRefusal:
		return Refusal{Reason: Reason(r.byte()), Detail: string(r.tail())}
	case kindChallenge:
		return Challenge{Version: r.byte(), Nonce: [32]byte(r.take(32)), TimeMS: int64(binary.BigEndian.Uint64(r.take(8)))}
	case kindHello:
		return Hello{Version: r.byte(), Key: [32]byte(r.take(32)), Signature: [64]byte(r.take(64))}
	case kindServers:
		var servers Servers
		for len(r.rest) > 0 {
			servers = append(servers, ICEServer{URL: r.text(), Username: r.text(), Credential: r.text()})
		}
		return servers
	case kindMembers:
		var members Members
		for len(r.rest) > 0 && len(members) < MaxMembers {
			members = append(members, r.hexID())
		}
		return members
	case kindAsk:
		return Ask{}
	case kindSignal:
		return Signal{Peer: r.id(), Payload: r.tail()}
	case kindPing:
		return Ping{}
	case kindPong:
		return Pong{}
	}
	return nil
}
