package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/ring"
)

func samples() []Message {
	record := Record{Key: ring.ID{1}, ID: ring.ID{2}, Expires: 20000, Value: []byte("/a")}
	step := &Step{Publication: PublicationID{ring.ID{3}, 4}, States: []string{"", "/a"}, Outline: []byte{0, 1, 2, 3, 4}}
	messages := []Message{
		&Routed{Serial: 7, Hops: 1, Body: step},
		&Compared{Announce: Announce{Claim: ring.Span(ring.ID{9}, ring.ID{1})}, Records: []Record{record}},
		&Sweep{Span: ring.Whole()},
		&DeliveryAck{Outcome: Absent, About: new(ring.ID)},
	}
	for _, m := range kinds {
		switch m.(type) {
		case *Routed, *Sweep, *DeliveryAck: // their zero values are not valid
		default:
			messages = append(messages, m)
		}
	}
	return messages
}

func encode(messages ...Message) (frame []byte) {
	for _, m := range messages {
		frame = Append(frame, m)
	}
	return frame
}

// A change that fails this test needs a new Version, if this one has been released.
func TestEncodingIsThatOfItsVersion(t *testing.T) {
	const want = "2:c963dcece5d2f9ca870929bcfb3fb313"
	if got := string(rune('0'+Version)) + ":" + ring.Hash(encode(samples()...)).String(); got != want {
		t.Errorf("the samples hash to %s, want %s", got, want)
	}
}

// Other versions must be able to tell a Decline from anything else.
func TestDeclineIsKindZero(t *testing.T) {
	if frame := encode(&Decline{}); frame[1] != 0 {
		t.Errorf("a Decline starts with % x", frame[:2])
	}
	_, err := Decode([]byte{Version + 1, 0})
	if other, ok := errors.AsType[VersionError](err); !ok || other.Version != Version+1 {
		t.Errorf("got %v, want a VersionError", err)
	}
}

func TestOutOfBoundsIsRefused(t *testing.T) {
	promisesMuch, _ := hex.DecodeString("01" + "09" + "92c2dd000fffff") // a Found of a million peers, and no peers
	for name, frame := range map[string][]byte{
		"empty":          nil,
		"unknown kind":   {Version, 200, 0x90},
		"cut short":      encode(&Beat{})[:3],
		"absent content": promisesMuch,
		"long route":     encode(&Relay{Ahead: make([]ring.ID, MaxRoute+1)}),
		"long name":      encode(&Delivery{Envelope: Envelope{Name: strings.Repeat("n", MaxName+1)}}),
		"large outline":  encode(&Routed{Hops: 1, Body: &Step{Outline: make([]byte, MaxOutline+1)}}),
		"long query":     encode(&Stepped{Candidates: []Candidate{{Query: Query{Text: strings.Repeat("a", MaxQuery+1)}}}}),
		"unknown record": encode(&Copy{Records: []Record{{Kind: PointerRecord + 1}}}),
		"uncounted hop":  encode(&Routed{Body: &Step{}}),
		"no outcome":     encode(&DeliveryAck{About: new(ring.ID)}),
		"no subscriber":  encode(&DeliveryAck{Outcome: Absent}),
	} {
		if _, err := Decode(frame); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, m := range samples() {
		f.Add(encode(m))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		messages, err := Decode(frame)
		if err != nil || len(messages) == 0 {
			return
		}
		canonical := encode(messages...)
		again, err := Decode(canonical)
		if err != nil || !bytes.Equal(encode(again...), canonical) {
			t.Fatalf("what was decoded does not survive encoding: %v", err)
		}
	})
}

func TestLargestDocumentFitsAFrame(t *testing.T) {
	envelope := Envelope{Name: strings.Repeat("n", MaxName), Body: make([]byte, MaxBody)}
	mail := Record{Kind: MailRecord, Value: Marshal(&Mail{Envelope: envelope})}
	for _, m := range []Message{&Routed{Hops: 1, Body: &Delivery{Envelope: envelope}}, &Copy{Records: []Record{mail}}} {
		if _, err := Decode(encode(&Relay{Frame: encode(m)})); err != nil {
			t.Errorf("a relayed %T: %v", m, err)
		}
		if _, err := Decode(encode(m)); err != nil {
			t.Errorf("%T: %v", m, err)
		}
	}
}

func TestManyEmptyElementsAreRefused(t *testing.T) {
	frame := encode(&Routed{Hops: 1, Body: &Step{States: make([]string, maxElements+1)}})
	if _, err := Decode(frame); err == nil {
		t.Error("accepted")
	}
}
