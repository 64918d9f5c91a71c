package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// Proxies close a stream that stays silent.
const keepAliveEvery = 15 * time.Second

// A stream sends one client its share of the peer's inbox, which is the log that makes resuming exact.
type stream struct {
	*gateway
	w       http.ResponseWriter
	asked   []peer.Query
	queries map[uint64]string // by subscription id
	scope   string
	opened  time.Time
	began   time.Time       // it is not for what was published before this and comes late
	had     map[string]bool // the ids of documents that may come again after a replay
	cursor  uint64          // the last index dealt with
	told    position        // the last id sent
}

func (g *gateway) subscribe(w http.ResponseWriter, r *http.Request) {
	s := &stream{gateway: g, w: w, queries: map[uint64]string{}, cursor: g.newestIndex(), opened: time.Now()}
	lastEventID := r.Header.Get("Last-Event-ID")
	from := parsePosition(lastEventID)
	values, err := parameters(r, "xpath", "ns", "var", "since")
	if err == nil {
		s.asked, s.began, err = queriesOf(values, 1)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if lastEventID == "" {
		from.time = s.began
	}
	select {
	case g.streams <- struct{}{}:
		defer func() { <-g.streams }()
	default:
		refuse(w, http.StatusServiceUnavailable, fmt.Sprintf("the gateway has reached its limit of %d streams", maxStreams))
		return
	}
	confirming, cancel := context.WithTimeout(r.Context(), g.Timeout)
	defer cancel()
	for _, query := range s.asked {
		if !from.time.IsZero() {
			query.Since = later(from.time, s.opened.Add(-inFlight))
		}
		subscription, err := g.subscriptions.acquire(query)
		if err == nil {
			defer g.subscriptions.release(subscription)
			err = subscription.Wait(confirming)
		}
		if err != nil {
			answer(w, statusOf(err, http.StatusBadRequest), report.NewFailure("", err))
			return
		}
		s.queries[subscription.ID()] = query.XPath
	}
	scope := sha256.Sum256(fmt.Append(nil, g.peer.Status().ID, slices.Sorted(maps.Keys(s.queries))))
	s.scope = fmt.Sprintf("%x", scope[:8])
	// Once a stream has begun, all that can be done about an error is to end it.
	_ = s.run(r.Context(), from, lastEventID != "")
}

func (g *gateway) newestIndex() uint64 {
	status := g.peer.Status()
	return max(status.InboxNewest, status.InboxDropped)
}

func (s *stream) run(ctx context.Context, from position, resuming bool) error {
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	if err := s.begin(ctx, from, resuming); err != nil {
		return err
	}
	for ctx.Err() == nil {
		period, cancel := context.WithTimeout(ctx, keepAliveEvery)
		err := s.follow(period)
		cancel()
		if err != nil {
			return err
		}
		if err := s.keepAlive(); err != nil {
			return err
		}
	}
	return nil
}

// begin gives the client an id at once, so that it can resume even before its first event.
func (s *stream) begin(ctx context.Context, from position, resuming bool) error {
	inInbox := from.scope == s.scope && from.index <= s.newestIndex()
	switch {
	case inInbox && (from.index >= s.peer.Status().InboxDropped || from.time.IsZero()):
		s.cursor, s.began, s.told = from.index, time.Time{}, from
		return s.sendPosition("subscribed", s.position())
	case from.time.IsZero():
		s.began, s.told.time = s.opened, s.opened
		if resuming {
			if err := s.sendLoss("expired"); err != nil {
				return err
			}
		}
		return s.sendPosition("subscribed", s.position())
	}
	from.scope = pastScope
	if s.told = from; resuming && time.Since(from.time) > usualKeep {
		if err := s.sendLoss("expired"); err != nil {
			return err
		}
	}
	if err := s.sendPosition("subscribed", from); err != nil {
		return err
	}
	return s.replay(ctx, from)
}

// position is the stream's place in the inbox. Its time moves on only once the stream has caught up.
func (s *stream) position() position {
	at := position{scope: s.scope, index: s.cursor, time: s.told.time}
	if s.cursor >= s.newestIndex() && s.peer.Status().State == peer.Connected {
		at.time = later(at.time, time.Now().Add(-inFlight))
	}
	return at
}

// keepAlive moves the id past other clients' documents, which need not outlast this one's absence.
func (s *stream) keepAlive() error {
	if at := s.position(); at.scope != s.told.scope || at.index != s.told.index || at.time.Sub(s.told.time) > 10*inFlight {
		return s.sendPosition("keep-alive", at)
	}
	return s.write(s.w, ": keep-alive\n\n")
}

// sendPosition sends an id as an event, since some clients ignore one that comes
// without data. Its type keeps it from those who listen for notifications.
func (s *stream) sendPosition(comment string, at position) error {
	s.told = at
	return s.write(s.w, fmt.Sprintf(": %s\nevent: position\nid: %s\ndata:\n\n", comment, at))
}

func (s *stream) follow(ctx context.Context) error {
	for change := range s.peer.Changes(ctx) {
		if change&(peer.InboxChanged|peer.MembersChanged) == 0 {
			continue
		}
		if err := s.stillAllowed(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		if err := s.catchUp(); err != nil {
			return err
		}
	}
	if ctx.Err() == nil {
		return errors.New("the peer has left")
	}
	return nil
}

func (s *stream) catchUp() error {
	entries := s.peer.Inbox(s.cursor)
	if dropped := s.peer.Status().InboxDropped; dropped > s.cursor {
		s.cursor = dropped
		if err := s.sendLoss("overflow"); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if entry.Index > s.cursor {
			if err := s.send(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stream) send(entry peer.Notification) error {
	s.cursor = entry.Index
	if entry.Gap != nil {
		return s.sendGap(report.NewGap(entry))
	}
	if s.had[entry.ID] || entry.Published.Before(s.began) && (entry.Late || entry.Received.Before(s.opened)) {
		return nil
	}
	var matched []string
	for _, id := range entry.Subscriptions {
		if query, ours := s.queries[id]; ours {
			matched = append(matched, query)
		}
	}
	if matched == nil {
		return s.sendIfUndecided(entry)
	}
	entry, err := s.peer.Load(entry.Index)
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodeNotFound {
		return s.sendLoss("overflow")
	} else if err != nil {
		return err
	}
	entry.Matched = matched
	return s.sendNotification(entry, s.position())
}

func (s *stream) sendNotification(n peer.Notification, at position) error {
	notification, err := report.NewNotification(n)
	if err != nil {
		return err
	}
	return s.sendEvent("", notification, at)
}

// sendIfUndecided reports a document on which one of the stream's queries ran out of work.
func (s *stream) sendIfUndecided(entry peer.Notification) error {
	for _, query := range s.queries {
		if slices.Contains(entry.OverBudget, query) {
			return s.sendGap(report.GapLine{Gap: report.Gap{Reason: "undecided", From: entry.From}})
		}
	}
	return nil
}

// sendLoss reports what the gateway itself can no longer replay.
func (s *stream) sendLoss(reason string) error {
	return s.sendGap(report.GapLine{Gap: report.Gap{Reason: reason}})
}

func (s *stream) sendGap(gap report.GapLine) error {
	at := s.position()
	if s.told.scope == pastScope { // it may not have come to the inbox yet
		at = s.told
	}
	return s.sendEvent("event: gap\n", gap, at)
}

func (s *stream) sendEvent(typeField string, data any, at position) error {
	line, err := report.JSON(data)
	if err != nil {
		return err
	}
	s.told = at
	return s.write(s.w, fmt.Sprintf("%sid: %s\ndata: %s\n", typeField, at, line))
}
