package relay

import (
	"errors"
	"net"
	"sync"
	"time"

	"example.com/pathcast/signaling"
)

const (
	idleTimeout  = 11 * time.Minute // a client refreshes its allocation within ten
	writeTimeout = 10 * time.Second
)

// A listener bounds TURN's TCP connections in number and in idle time, and ends
// them when it closes. pion does none of that.
type listener struct {
	net.Listener

	mu        sync.Mutex
	streams   map[*stream]struct{} // nil once closed
	byAddress tally
}

func newListener(l net.Listener) *listener {
	return &listener{Listener: l, streams: map[*stream]struct{}{}}
}

// Accept fails only once closed, since pion stops listening at any error.
func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil { // out of descriptors, for now
			time.Sleep(100 * time.Millisecond)
			continue
		}
		s := &stream{Conn: conn, listener: l, address: signaling.AddressGroup(addrPort(conn.RemoteAddr()).Addr())}
		if l.admit(s) {
			return s, nil
		}
		conn.Close()
	}
}

func (l *listener) admit(s *stream) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.streams == nil || len(l.streams) >= allocationsInAll || l.byAddress[s.address] >= allocationsPerAddress {
		return false
	}
	l.streams[s] = struct{}{}
	l.byAddress.add(s.address, +1)
	return true
}

func (l *listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for s := range l.streams {
		s.Conn.Close()
	}
	l.streams = nil
	return l.Listener.Close()
}

type stream struct {
	net.Conn
	listener *listener
	address  string
}

func (s *stream) Read(b []byte) (int, error) {
	if err := s.SetReadDeadline(time.Now().Add(idleTimeout)); err != nil {
		return 0, err
	}
	return s.Conn.Read(b)
}

// Write hangs up on an error, as half a message would garble all that follow.
func (s *stream) Write(b []byte) (int, error) {
	if err := s.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	n, err := s.Conn.Write(b)
	if err != nil {
		s.Conn.Close()
	}
	return n, err
}

func (s *stream) Close() error {
	l := s.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, open := l.streams[s]; open {
		delete(l.streams, s)
		l.byAddress.add(s.address, -1)
	}
	return s.Conn.Close()
}
