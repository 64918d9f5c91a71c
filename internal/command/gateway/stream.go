package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/pathcast/internal/codec/querylist"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// Proxies close a stream that stays silent.
const keepAliveEvery = 15 * time.Second

// A stream sends one client its share of the peer's inbox. The inbox is the log
// that makes resuming possible: an event's id is SCOPE-INDEX, where INDEX is a
// place in the inbox and SCOPE names the peer and the subscriptions behind it.
type stream struct {
	*gateway
	w       http.ResponseWriter
	queries map[uint64]string // by subscription id
	scope   string
	cursor  uint64 // the last index dealt with
	told    uint64 // the index in the last id sent
}

func (g *gateway) subscribe(w http.ResponseWriter, r *http.Request) {
	xpaths, namespaces, err := parseQueries(r.URL.RawQuery)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	select {
	case g.streams <- struct{}{}:
		defer func() { <-g.streams }()
	default:
		refuse(w, http.StatusServiceUnavailable, fmt.Sprintf("the gateway has reached its limit of %d streams", maxStreams))
		return
	}
	s := &stream{gateway: g, w: w, queries: map[uint64]string{}, cursor: g.newestIndex()}
	confirming, cancel := context.WithTimeout(r.Context(), g.Timeout)
	defer cancel()
	for _, xpath := range xpaths {
		subscription, err := g.subscriptions.acquire(xpath, namespaces)
		if err == nil {
			defer g.subscriptions.release(subscription)
			err = subscription.Wait(confirming)
		}
		if err != nil {
			answer(w, statusOf(err, http.StatusBadRequest), report.NewFailure("", err))
			return
		}
		s.queries[subscription.ID()] = xpath
	}
	scope := sha256.Sum256(fmt.Append(nil, g.peer.Status().ID, slices.Sorted(maps.Keys(s.queries))))
	s.scope = fmt.Sprintf("%x", scope[:8])
	// Once a stream has begun, all that can be done about an error is to end it.
	_ = s.run(r.Context(), r.Header.Get("Last-Event-ID"))
}

func (g *gateway) newestIndex() uint64 {
	status := g.peer.Status()
	return max(status.InboxNewest, status.InboxDropped)
}

func parseQueries(rawQuery string) (xpaths []string, namespaces map[string]string, err error) {
	const how = "as in curl -NG --data-urlencode 'xpath=/alert'"
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; percent-encode the query, %s", err, how)
	}
	if xpaths = parameters["xpath"]; len(xpaths) == 0 || len(xpaths) > maxStreamQueries {
		return nil, nil, fmt.Errorf("give 1 to %d xpath parameters, %s", maxStreamQueries, how)
	}
	namespaces, err = querylist.ParseBindings("the ns parameter", parameters["ns"])
	return xpaths, namespaces, err
}

func (s *stream) run(ctx context.Context, lastEventID string) error {
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	if err := s.begin(lastEventID); err != nil {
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
func (s *stream) begin(lastEventID string) error {
	index, known := strings.CutPrefix(lastEventID, s.scope+"-")
	cursor, err := strconv.ParseUint(index, 10, 64)
	resumed := known && err == nil && cursor <= s.newestIndex()
	if resumed {
		s.cursor = cursor
	} else if lastEventID != "" {
		if err := s.sendLoss("expired"); err != nil {
			return err
		}
	}
	return s.sendPosition("subscribed")
}

// keepAlive moves the id past other clients' documents, which need not outlast this one's absence.
func (s *stream) keepAlive() error {
	if s.told != s.cursor {
		return s.sendPosition("keep-alive")
	}
	return s.write(": keep-alive\n\n")
}

// sendPosition sends an id as an event, since some clients ignore one that comes
// without data. Its type keeps it from those who listen for notifications.
func (s *stream) sendPosition(comment string) error {
	s.told = s.cursor
	return s.write(": %s\nevent: position\nid: %s-%d\ndata:\n\n", comment, s.scope, s.cursor)
}

func (s *stream) follow(ctx context.Context) error {
	for change := range s.peer.Changes(ctx) {
		if change&peer.InboxChanged == 0 {
			continue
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
	notification, err := report.NewNotification(entry)
	if err != nil {
		return err
	}
	return s.sendEvent("", notification)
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

func (s *stream) sendGap(gap report.GapLine) error { return s.sendEvent("event: gap\n", gap) }

func (s *stream) sendEvent(typeField string, data any) error {
	line, err := report.JSON(data)
	if err != nil {
		return err
	}
	s.told = s.cursor
	return s.write("%sid: %s-%d\ndata: %s\n", typeField, s.scope, s.cursor, line)
}

// write gives up on a client that has stopped reading. It can resume later.
func (s *stream) write(format string, args ...any) error {
	controller := http.NewResponseController(s.w)
	if err := controller.SetWriteDeadline(time.Now().Add(s.Timeout)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(s.w, format, args...); err != nil {
		return err
	}
	return controller.Flush()
}
