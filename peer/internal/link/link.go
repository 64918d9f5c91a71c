// Package link carries frames between two peers over a WebRTC data channel:
// pion's natively, the browser's own in a tab.
package link

import (
	"errors"
	"sync"
	"time"
)

// What the channel has buffered cannot be overtaken, so little bulk may wait there.
const (
	bulkWater  = 192 << 10
	lowWater   = bulkWater / 2
	smallWater = 1 << 20
)

// A closing link waits this long for what it sent to get through.
const (
	flushTimeout = time.Second
	flushPoll    = 5 * time.Millisecond
)

var errClosed = errors.New("the link is closed")

// Events are a link's news. None is called from within one of the link's
// methods. Received comes one call at a time, and after Opened.
type Events struct {
	Opened   func()
	Received func(frame []byte)
	// Ended comes once, whoever or whatever ends the link.
	Ended func()
	// Released comes once, when nothing is gained by waiting for the link.
	Released func()
}

// A Link is one connection to another peer. One end calls Offer and then
// Complete, the other Answer; these three block.
type Link struct {
	events    Events
	gathering *gathering
	opened    func()
	incoming  assembler
	done      chan struct{}

	mu       sync.Mutex
	conn     *connection
	open     bool
	closed   bool
	outgoing splitter
	message  []byte
}

// New returns a link that holds nothing yet.
func New(ice *ICE, events Events) *Link {
	l := &Link{events: events, gathering: ice.gather(), done: make(chan struct{})}
	l.opened = sync.OnceFunc(func() {
		l.mu.Lock()
		l.open = true
		l.mu.Unlock()
		events.Opened()
	})
	return l
}

// Offer returns the description for the other end's Answer.
func (l *Link) Offer() ([]byte, error) { return l.describe("") }

// Answer returns the description for the other end's Complete.
func (l *Link) Answer(offer []byte) ([]byte, error) {
	sdp, err := expand(offer)
	if err != nil {
		return nil, err
	}
	return l.describe(sdp)
}

func (l *Link) describe(offer string) ([]byte, error) {
	conn, err := connect(l)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	closed := l.closed
	if !closed {
		l.conn = conn
	}
	l.mu.Unlock()
	if closed {
		conn.close(func() {})
		return nil, errClosed
	}
	sdp, err := conn.describe(offer)
	if err != nil {
		return nil, err
	}
	return compact(sdp, l.gathering.wait(l.done))
}

// Complete takes the answer to Offer.
func (l *Link) Complete(answer []byte) error {
	sdp, err := expand(answer)
	if err != nil {
		return err
	}
	l.mu.Lock()
	conn := l.conn
	l.mu.Unlock()
	if conn == nil {
		return errClosed
	}
	return conn.complete(sdp)
}

// Send queues a frame, which must not change afterwards. Bulk lets small frames overtake it, as any
// large one does. It reports false, and drops the frame, if the link is not open or the frame's lane is full.
func (l *Link) Send(frame []byte, bulk bool) bool {
	l.mu.Lock()
	queued := l.open && !l.closed && l.outgoing.push(frame, bulk)
	l.mu.Unlock()
	l.pump()
	return queued
}

// pump moves messages to the channel while it has room, and reports whether
// all have got through.
func (l *Link) pump() (flushed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.open || l.conn == nil {
		return true
	}
	buffered := l.conn.buffered()
	for buffered < smallWater {
		message := l.outgoing.next(l.message[:0], buffered < bulkWater)
		if message == nil {
			break
		}
		l.message = message
		if err := l.conn.send(message); err != nil {
			l.open = false
			go l.Abort()
			return true
		}
		// Ask again near the mark: it wakes this link only if it was really passed.
		if buffered += len(message); buffered >= bulkWater {
			buffered = l.conn.buffered()
		}
	}
	return buffered == 0
}

func (l *Link) receive(message []byte) {
	l.opened()
	frame, err := l.incoming.add(message)
	if err != nil {
		l.Abort()
	} else if frame != nil {
		l.events.Received(frame)
	}
}

// Close ends the link once what was sent has got through, or in a second. It returns at once.
func (l *Link) Close() {
	go func() {
		defer l.Abort()
		for deadline := time.Now().Add(flushTimeout); !l.pump() && time.Now().Before(deadline); {
			select {
			case <-l.done:
			case <-time.After(flushPoll):
			}
		}
	}()
}

// Abort ends the link now.
func (l *Link) Abort() {
	l.mu.Lock()
	conn, closed := l.conn, l.closed
	l.conn, l.closed, l.outgoing = nil, true, splitter{}
	l.mu.Unlock()
	if closed {
		return
	}
	close(l.done)
	go l.events.Ended()
	if conn == nil {
		go l.events.Released()
		return
	}
	conn.close(l.events.Released)
}
