package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/peer"
)

const (
	// inFlight is how long a document may be on its way to this peer's inbox, or to history.
	inFlight = time.Minute
	// usualKeep is how far back history can be relied on.
	usualKeep = 7 * 24 * time.Hour
	// pastScope is that of events from history, which have no place in the inbox.
	pastScope = "past"
)

// A position is an event's id. A client resumes from the inbox if the scope is still
// its stream's, and otherwise from history.
type position struct {
	scope string    // names the peer and the subscriptions
	index uint64    // in the inbox
	time  time.Time // the client has had all that was published before this
	after string    // the id of the last hit, in the past
}

func (p position) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s-%d-%d-%s", p.scope, p.index, p.time.UnixMilli(), p.after), "-")
}

// parsePosition leaves zero what it cannot read.
func parsePosition(id string) (p position) {
	fields := append(strings.Split(id, "-"), "", "", "")
	index, err := strconv.ParseUint(fields[1], 10, 64)
	if err != nil {
		return p
	}
	if ms, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
		p.time = time.UnixMilli(ms)
	}
	p.scope, p.index, p.after = fields[0], index, fields[3]
	return p
}

// replay sends what was published since a position and is kept. The subscriptions
// are confirmed by now, so the inbox has all that is too new to be found.
func (s *stream) replay(ctx context.Context, from position) error {
	s.began, s.had = from.time, map[string]bool{}
	for _, entry := range s.peer.Inbox(0) {
		if entry.Index <= from.index && slices.ContainsFunc(s.asked, func(q peer.Query) bool { return slices.Contains(entry.Matched, q.XPath) }) {
			s.had[entry.ID] = true
		}
	}
	search := searching{Search: peer.Search{Queries: s.asked, Since: from.time, All: true, OldestFirst: true}}
	if from.after != "" {
		s.skipThrough(ctx, search, from.after)
	}
	recent := time.Now().Add(-10 * inFlight)
	err := s.find(ctx, search, func(hit peer.Notification) error {
		if s.had[hit.ID] {
			return nil
		}
		if hit.Published.After(recent) {
			s.had[hit.ID] = true
		}
		return s.sendNotification(hit, position{pastScope, from.index, later(from.time, hit.Published), hit.ID})
	})
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodePartial {
		err = s.sendLoss("partial")
	}
	// What came just before this stream did may not have reached history in time.
	s.cursor = s.peer.Status().InboxDropped
	for _, entry := range s.peer.Inbox(s.cursor) {
		if entry.Received.After(s.opened.Add(-inFlight)) {
			break
		}
		s.cursor = entry.Index
	}
	return err
}

var errReached = errors.New("reached")

// skipThrough notes as had the hits up to one, if that can still be found.
func (s *stream) skipThrough(ctx context.Context, search searching, last string) {
	var ids []string
	err := s.find(ctx, search, func(hit peer.Notification) error {
		if ids = append(ids, hit.ID); hit.ID == last {
			return errReached
		}
		return nil
	})
	for _, id := range ids {
		s.had[id] = s.had[id] || errors.Is(err, errReached)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
