package link

import (
	"errors"
	"runtime"
	"syscall/js"
	"time"

	"example.com/pathcast/internal/browser/jsutil"
)

type connection struct {
	peer, channel js.Value
	listeners     jsutil.Listeners
	cancel        <-chan struct{}
}

func connect(l *Link) (*connection, error) {
	peer, err := newPeerConnection(l.gathering.servers)
	if err != nil {
		return nil, err
	}
	c := &connection{peer: peer, cancel: l.done}
	err = jsutil.Try(func() {
		c.channel = peer.Call("createDataChannel", "", map[string]any{"negotiated": true, "id": 0})
	})
	if err != nil {
		peer.Call("close")
		return nil, err
	}
	c.channel.Set("binaryType", "arraybuffer")
	c.channel.Set("bufferedAmountLowThreshold", lowWater)

	c.listeners.On(peer, "icecandidate", func(event js.Value) {
		if candidate := event.Get("candidate"); candidate.IsNull() {
			l.gathering.add("")
		} else if text := candidate.Get("candidate").String(); text != "" {
			l.gathering.add(text)
		}
	})
	c.listeners.On(peer, "connectionstatechange", func(js.Value) {
		if state := peer.Get("connectionState").String(); state == "failed" || state == "closed" {
			l.Abort()
		}
	})
	c.listeners.On(c.channel, "open", func(js.Value) { l.opened() })
	c.listeners.On(c.channel, "bufferedamountlow", func(js.Value) { l.pump() })
	c.listeners.On(c.channel, "close", func(js.Value) { l.Abort() })
	c.listeners.On(c.channel, "message", func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject {
			l.receive(jsutil.ToBytes(data))
		} else {
			l.Abort()
		}
	})
	return c, nil
}

// A page may hold 500 connections, closed ones included until both Go and
// JavaScript have collected them. A large allocation makes JavaScript collect.
const (
	collectAttempts = 5
	collectPressure = 64 << 20
	collectPause    = 50 * time.Millisecond
)

func newPeerConnection(servers []Server) (peer js.Value, err error) {
	constructor := js.Global().Get("RTCPeerConnection")
	if !constructor.Truthy() {
		return peer, errors.New("this browser has WebRTC switched off")
	}
	var iceServers []any
	for _, s := range servers {
		iceServers = append(iceServers, map[string]any{"urls": s.URL, "username": s.Username, "credential": s.Credential})
	}
	for range collectAttempts {
		if err = jsutil.Try(func() { peer = constructor.New(map[string]any{"iceServers": iceServers}) }); err == nil {
			break
		}
		runtime.GC()
		time.Sleep(collectPause)
		js.Global().Get("ArrayBuffer").New(collectPressure)
		time.Sleep(collectPause)
	}
	return peer, err
}

// describe returns the answer to an offer or, given none, an offer.
func (c *connection) describe(offer string) (string, error) {
	if offer != "" {
		if err := c.setRemote("offer", offer); err != nil {
			return "", err
		}
	}
	if _, err := jsutil.Await(c.peer.Call("setLocalDescription"), c.cancel); err != nil {
		return "", err
	}
	select {
	case <-c.cancel: // Firefox throws when a closed connection is asked
		return "", errClosed
	default:
		return c.peer.Get("localDescription").Get("sdp").String(), nil
	}
}

func (c *connection) complete(answer string) error { return c.setRemote("answer", answer) }

func (c *connection) setRemote(kind, sdp string) error {
	_, err := jsutil.Await(c.peer.Call("setRemoteDescription", map[string]any{"type": kind, "sdp": sdp}), c.cancel)
	return err
}

func (c *connection) send(message []byte) error {
	return jsutil.Try(func() { c.channel.Call("send", jsutil.FromBytes(message)) })
}

func (c *connection) buffered() int { return c.channel.Get("bufferedAmount").Int() }

func (c *connection) close(closed func()) {
	c.listeners.Release()
	c.peer.Call("close")
	go closed()
}
