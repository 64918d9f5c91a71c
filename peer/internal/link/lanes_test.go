package link

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFramesSurviveInterleaving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := make([]byte, MaxFrame)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	var out splitter
	var in assembler
	var want [len(lanes)][][]byte
	laneOf := func(frame []byte) (lane int) {
		for len(frame) > lanes[lane].maxFrame {
			lane++
		}
		return lane
	}
	step := func() bool {
		message := out.next(nil, true)
		if message == nil {
			return false
		}
		frame, err := in.add(message)
		if err != nil {
			t.Fatal(err)
		}
		if frame != nil {
			lane := laneOf(frame)
			if !bytes.Equal(frame, want[lane][0]) {
				t.Fatalf("lane %d: a frame of %d bytes is wrong or out of order", lane, len(frame))
			}
			want[lane] = want[lane][1:]
		}
		return true
	}
	sizes := []int{MaxFrame, 0, 1, 2 * chunkSize}
	for _, lane := range lanes[:len(lanes)-1] {
		sizes = append(sizes, lane.maxFrame-1, lane.maxFrame, lane.maxFrame+1)
	}
	for range 200 {
		sizes = append(sizes, random.IntN(1<<random.IntN(20)))
	}
	for _, size := range sizes {
		frame := content[MaxFrame-size:]
		if !out.push(frame, false) {
			t.Fatalf("no room for %d bytes", size)
		}
		want[laneOf(frame)] = append(want[laneOf(frame)], frame)
		for range random.IntN(5) {
			step()
		}
	}
	for step() {
	}
	if left := slices.Concat(want[:]...); len(left) > 0 {
		t.Errorf("%d frames never came", len(left))
	}
}

func TestAFullLaneRefusesOnlyItsOwn(t *testing.T) {
	var out splitter
	huge := make([]byte, MaxFrame+1)
	push := func(frame []byte) bool { return out.push(frame, false) }
	got := []bool{push(huge), push(huge[1:]), push(huge[1:]), push(huge[1:]), push(huge[:10])}
	if want := []bool{false, true, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("queued %v, want %v", got, want)
	}
}

func TestSmallBulkWaitsForRoomAndIsOvertaken(t *testing.T) {
	var out splitter
	var in assembler
	out.push([]byte("records"), true)
	out.push([]byte("beat"), false)
	var got []string
	for _, room := range []bool{true, false, true} {
		frame, _ := in.add(out.next(nil, room))
		got = append(got, string(frame))
	}
	if want := []string{"beat", "", "records"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAssemblyIsBounded(t *testing.T) {
	for number, lane := range lanes {
		var in assembler
		endless := make([]byte, 1+chunkSize)
		endless[0] = byte(number << 1)
		for held := 0; ; held += chunkSize {
			if held > lane.maxFrame {
				t.Fatalf("lane %d holds %d bytes", number, held)
			}
			if _, err := in.add(endless); err != nil {
				break
			}
		}
	}
	for _, message := range [][]byte{nil, {byte(len(lanes) << 1)}, {2, 'a', 'b'}} {
		if _, err := new(assembler).add(message); err == nil {
			t.Errorf("accepted %q", message)
		}
	}
}
