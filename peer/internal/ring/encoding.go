package ring

import (
	"errors"

	"github.com/tinylib/msgp/msgp"
)

// MarshalMsg encodes the ID as a MessagePack binary value.
func (a ID) MarshalMsg(b []byte) ([]byte, error) { return msgp.AppendBytes(b, a[:]), nil }

// UnmarshalMsg is the inverse of MarshalMsg.
func (a *ID) UnmarshalMsg(b []byte) ([]byte, error) { return msgp.ReadExactBytes(b, a[:]) }

// Msgsize bounds the size of the encoding.
func (a ID) Msgsize() int { return msgp.BytesPrefixSize + len(a) }

// MarshalMsg encodes the arcs as one binary value: their ends, in order.
func (s Arcs) MarshalMsg(b []byte) ([]byte, error) {
	b = msgp.AppendBytesHeader(b, uint32(len(s)*arcSize))
	for _, arc := range s {
		b = append(append(b, arc.First[:]...), arc.Last[:]...)
	}
	return b, nil
}

// UnmarshalMsg is the inverse of MarshalMsg, and refuses arcs that are not Valid.
func (s *Arcs) UnmarshalMsg(b []byte) ([]byte, error) {
	ends, rest, err := msgp.ReadBytesZC(b)
	if err != nil {
		return nil, err
	}
	for *s = nil; len(ends) >= arcSize; ends = ends[arcSize:] {
		*s = append(*s, Arc{ID(ends), ID(ends[arcSize/2:])})
	}
	if len(ends) > 0 || !s.Valid() {
		return nil, errMalformedArcs
	}
	return rest, nil
}

// Msgsize bounds the size of the encoding.
func (s Arcs) Msgsize() int { return msgp.BytesPrefixSize + len(s)*arcSize }

const arcSize = 2 * len(ID{})

var errMalformedArcs = errors.New("arcs are cut short or out of order")
