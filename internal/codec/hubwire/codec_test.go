package hubwire

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"
)

var samples = []Message{
	Challenge{Version: Version, Nonce: [32]byte{1, 31: 2}, TimeMS: 1_900_000_000_123},
	Hello{Version: Version, Key: [32]byte{3}, Signature: [64]byte{63: 4}},
	Servers{{URL: "stun:a"}, {URL: "turn:b", Username: "c", Credential: "d"}},
	Members{{1}, {2}, {3}, {4}},
	Ask{}, Ping{}, Pong{},
	Signal{Peer: ID{15: 5}, Payload: []byte("offer")},
	Refusal{Reason: TooFast, Detail: "slow down"},
}

func TestRoundTrip(t *testing.T) {
	for _, want := range samples {
		if got, err := Decode(Encode(want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%#v came back as %#v, %v", want, got, err)
		}
	}
}

func TestAskAndMembersSuitCloudflaresFixedAnswer(t *testing.T) {
	for _, m := range []Message{Ask{}, slices.Repeat(Members{{0xff, 0x80}}, MaxMembers)} {
		if frame := Encode(m); !utf8.Valid(frame) || len(frame) > 2048 {
			t.Errorf("%T is %d bytes: %.40q", m, len(frame), frame)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		frame []byte
		want  error
	}{
		"nothing":              {nil, ErrMalformed},
		"a trailing byte":      {append(Encode(Ask{}), 0), ErrMalformed},
		"half an id":           {Encode(Members{{}})[:9], ErrMalformed},
		"an id in capitals":    {bytes.ToUpper(Encode(Members{{0xab}})), ErrMalformed},
		"too many members":     {Encode(make(Members, MaxMembers+1)), ErrMalformed},
		"text past the end":    {[]byte{kindServers, 0xff, 0xff, 'a'}, ErrMalformed},
		"a long signal":        {Encode(Signal{Payload: make([]byte, MaxSignal+1)}), ErrTooLarge},
		"a future's challenge": {[]byte{kindChallenge, Version + 1, 'a', 'n', 'y'}, ErrVersion},
	} {
		if _, err := Decode(test.frame); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

// Each message has one encoding, so whatever is accepted must encode to itself.
func FuzzDecode(f *testing.F) {
	for _, m := range samples {
		f.Add(Encode(m))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if m, err := Decode(frame); err == nil && !bytes.Equal(Encode(m), frame) {
			t.Errorf("%x was read as %#v", frame, m)
		}
	})
}
