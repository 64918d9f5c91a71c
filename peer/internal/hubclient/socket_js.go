package hubclient

import (
	"context"
	"errors"
	"syscall/js"

	"example.com/pathcast/internal/browser/jsutil"
	"example.com/pathcast/internal/codec/hubwire"
)

// A browser tells scripts nothing of the cause.
var errClosed = errors.New("the connection failed or was closed")

type socket struct {
	conn      js.Value
	listeners jsutil.Listeners
	frames    chan []byte
	closed    chan struct{}
}

func dial(_ context.Context, address string) (*socket, error) {
	s := &socket{frames: make(chan []byte), closed: make(chan struct{})}
	if err := jsutil.Try(func() { s.conn = js.Global().Get("WebSocket").New(address) }); err != nil {
		return nil, err
	}
	s.conn.Set("binaryType", "arraybuffer")
	deliver := func(frame []byte) {
		select {
		case s.frames <- frame:
		case <-s.closed:
		}
	}
	s.listeners.On(s.conn, "close", func(js.Value) { deliver(nil) })
	s.listeners.On(s.conn, "message", func(event js.Value) {
		switch data := event.Get("data"); {
		case data.Type() == js.TypeString:
			deliver([]byte(data.String()))
		case data.Get("byteLength").Int() <= hubwire.MaxFrame:
			deliver(jsutil.ToBytes(data))
		default:
			deliver(nil)
		}
	})
	return s, nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case frame := <-s.frames:
		if frame == nil {
			return nil, errClosed
		}
		return frame, nil
	}
}

func (s *socket) write(_ context.Context, m hubwire.Message) error {
	if hubwire.IsText(m) {
		return jsutil.Try(func() { s.conn.Call("send", string(hubwire.Encode(m))) })
	}
	return jsutil.Try(func() { s.conn.Call("send", jsutil.FromBytes(hubwire.Encode(m))) })
}

func (s *socket) close() {
	close(s.closed)
	s.listeners.Release()
	s.conn.Call("close")
}
