//go:build !js

package hubclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
)

type socket struct{ conn *websocket.Conn }

func dial(ctx context.Context, address string) (*socket, error) {
	conn, response, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial closes it
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, fmt.Errorf("it answered HTTP %d where a Pathcast server opens a WebSocket", response.StatusCode)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err
	}
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(int64(hubwire.MaxFrame))
	return &socket{conn}, nil
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	_, frame, err := s.conn.Read(ctx)
	return frame, err
}

func (s *socket) write(ctx context.Context, m hubwire.Message) error {
	if hubwire.IsText(m) {
		return s.conn.Write(ctx, websocket.MessageText, hubwire.Encode(m))
	}
	return s.conn.Write(ctx, websocket.MessageBinary, hubwire.Encode(m))
}

func (s *socket) close() { s.conn.CloseNow() }
