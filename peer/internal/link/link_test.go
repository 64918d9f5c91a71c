//go:build !js

package link

import (
	"bytes"
	"net"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/netns"
)

func TestMain(m *testing.M) { netns.Main(m) }

type end struct {
	*Link
	opened, closed chan struct{}
	frames         chan []byte
}

func newEnd(t *testing.T, ice *ICE) *end {
	t.Helper()
	netns.Require(t)
	e := &end{opened: make(chan struct{}), closed: make(chan struct{}), frames: make(chan []byte, 1000)}
	e.Link = New(ice, Events{
		Opened:   func() { close(e.opened) },
		Received: func(frame []byte) { e.frames <- frame },
		Ended:    func() {},
		Released: func() { close(e.closed) },
	})
	t.Cleanup(func() {
		e.Abort()
		receive(t, e.closed)
	})
	return e
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing happened")
		panic("unreachable")
	}
}

// negotiate lets alter change the offer on its way.
func negotiate(t *testing.T, ice *ICE, alter func(offer []byte)) (a, b *end) {
	t.Helper()
	a, b = newEnd(t, ice), newEnd(t, ice)
	offer, err := a.Offer()
	if err != nil {
		t.Fatal(err)
	}
	alter(offer)
	answer, err := b.Answer(offer)
	if err != nil {
		t.Fatal(err)
	}
	if err := a.Complete(answer); err != nil {
		t.Fatal(err)
	}
	return a, b
}

func pair(t *testing.T, ice *ICE) (a, b *end) {
	t.Helper()
	a, b = negotiate(t, ice, func([]byte) {})
	receive(t, a.opened)
	receive(t, b.opened)
	return a, b
}

func TestSmallFramesOvertakeALargeOne(t *testing.T) {
	a, b := pair(t, &ICE{})
	large := bytes.Repeat([]byte("0123456789"), 300_000)
	medium := large[:100_000]
	for _, frame := range [][]byte{large, medium, []byte("small")} {
		if !a.Send(frame, false) {
			t.Fatal("not sent")
		}
	}
	for _, want := range [][]byte{[]byte("small"), medium, large} {
		if got := receive(t, b.frames); !bytes.Equal(got, want) {
			t.Fatalf("got a frame of %d bytes, want the one of %d", len(got), len(want))
		}
	}
}

func TestCloseFlushesAndIsNoticed(t *testing.T) {
	a, b := pair(t, &ICE{})
	a.Send([]byte("goodbye"), false)
	a.Close()
	receive(t, b.closed)
	if len(b.frames) != 1 {
		t.Errorf("%d frames came before the end, want the goodbye", len(b.frames))
	}
}

func TestAnotherCertificateIsRefused(t *testing.T) {
	_, b := negotiate(t, &ICE{}, func(offer []byte) { offer[0]++ })
	select {
	case <-b.opened:
		t.Error("the link opened")
	case <-b.closed:
	}
}

func TestABadChunkEndsTheLink(t *testing.T) {
	a, b := pair(t, &ICE{})
	if err := a.conn.send([]byte{0xff}); err != nil {
		t.Fatal(err)
	}
	receive(t, b.closed)
}

func TestASilentServerIsWaitedForOnce(t *testing.T) {
	netns.Require(t)
	silent, err := net.ListenPacket("udp", netns.Address+":0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	ice := &ICE{}
	ice.SetServers([]Server{{URL: "stun:" + silent.LocalAddr().String()}})
	pair(t, ice)
	next := ice.gather()
	if next.patience != shortPatience {
		t.Errorf("the next link waits %v", next.patience)
	}
	next.add("candidate:1 1 udp 1 192.0.2.1 9 typ srflx")
	if got := ice.gather().patience; got != patience {
		t.Errorf("after the server has answered, a link waits %v", got)
	}
}
