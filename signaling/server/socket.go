package server

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"example.com/pathcast/internal/codec/hubwire"
)

const (
	// maxQueued bounds what waits for one client. Past it frames are dropped: to
	// hang up would let one member flood another off the hub.
	maxQueued    = 256 << 10
	writeTimeout = 10 * time.Second
)

// A socket is a signaling.Socket on a WebSocket. It has a goroutine for writing
// only while there is something to write, which for most is almost never.
type socket struct {
	server  *Server
	conn    *websocket.Conn
	address string
	alive   context.Context
	abort   context.CancelFunc
	writer  sync.WaitGroup

	mu      sync.Mutex
	queue   [][]byte
	queued  int
	writing bool
	closing bool
}

// smallBuffers makes an upgraded connection let go of HTTP's buffers and request,
// which would be most of what an idle client costs.
type smallBuffers struct{ http.ResponseWriter }

func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const size = 512
	conn, _, err := http.NewResponseController(w.ResponseWriter).Hijack() // a client sends nothing before the upgrade
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, size), bufio.NewWriterSize(conn, size)), err
}

func newSocket(server *Server, conn *websocket.Conn, address string) *socket {
	s := &socket{server: server, conn: conn, address: address}
	s.alive, s.abort = context.WithCancel(context.Background())
	return s
}

// read leaves it to the hub to refuse a long message, of which it returns just too much.
func (s *socket) read() ([]byte, error) {
	_, message, err := s.conn.Reader(s.alive)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(message, int64(hubwire.MaxFrame)+1))
}

func (s *socket) Send(frame []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closing:
	case s.queued+len(frame) > maxQueued:
		s.server.metrics.dropped.Inc()
	default:
		s.queue = append(s.queue, frame)
		s.queued += len(frame)
		s.wake()
	}
}

func (s *socket) Close(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.closing = true
		s.server.metrics.refused(reason, s.address)
		s.wake()
	}
}

func (s *socket) refuse(refusal hubwire.Refusal) {
	s.Send(hubwire.Encode(refusal))
	s.Close(refusal.Reason.String())
}

// finish waits for the last frames to leave, and frees the connection.
func (s *socket) finish() {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.writer.Wait()
	s.abort()
	s.conn.CloseNow()
}

func (s *socket) wake() {
	if !s.writing {
		s.writing = true
		s.writer.Go(s.write)
	}
}

func (s *socket) write() {
	for {
		frame, closing := s.next()
		if frame == nil {
			if closing {
				s.conn.Close(websocket.StatusNormalClosure, "")
			}
			return
		}
		ctx, cancel := context.WithTimeout(s.alive, writeTimeout)
		err := s.conn.Write(ctx, websocket.MessageBinary, frame)
		cancel()
		if err != nil {
			s.abort()
			return
		}
	}
}

func (s *socket) next() (frame []byte, closing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		s.queue, s.writing = nil, false
		return nil, s.closing
	}
	frame, s.queue[0] = s.queue[0], nil
	s.queue = s.queue[1:]
	s.queued -= len(frame)
	return frame, s.closing
}
