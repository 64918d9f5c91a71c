package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

// A searching is a request for kept documents.
type searching struct {
	peer.Search
	limit int // 0 is none
}

func parseSearch(r *http.Request) (s searching, err error) {
	values, err := parameters(r, "xpath", "ns", "var", "since", "all", "limit")
	if err != nil {
		return s, err
	}
	if s.Queries, s.Since, err = queriesOf(values, 0); err != nil {
		return s, err
	}
	if s.All = values.Has("all"); values.Get("all") != "" {
		if s.All, err = strconv.ParseBool(values.Get("all")); err != nil {
			return s, errors.New("the parameter all is true or false")
		}
	}
	if values.Has("limit") {
		if s.limit, err = strconv.Atoi(values.Get("limit")); err != nil || s.limit < 1 {
			return s, errors.New("the parameter limit is a number from 1")
		}
	}
	return s, nil
}

// find calls each for the hits, and gives up if the network is silent for the gateway's timeout.
func (g *gateway) find(ctx context.Context, s searching, each func(peer.Notification) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(g.Timeout, cancel)
	defer silence.Stop()
	found := 0
	for hit, err := range g.peer.Search(ctx, s.Search) {
		if silence.Stop(); err == nil {
			err = each(hit)
		}
		if found++; err != nil || found == s.limit {
			return err
		}
		silence.Reset(g.Timeout)
	}
	return nil
}

// search answers with a line for each hit. A failure after the first is a last line, with an error.
func (g *gateway) search(w http.ResponseWriter, r *http.Request) {
	s, err := parseSearch(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	begun := false
	err = g.find(r.Context(), s, func(hit peer.Notification) error {
		notification, err := report.NewNotification(hit)
		if err != nil {
			return err
		}
		line, err := report.JSON(notification)
		if err != nil {
			return err
		}
		begun = true
		return g.write(w, string(line))
	})
	if err != nil && begun {
		_ = report.WriteJSON(w, report.NewFailure("", err)) // unless it is the client that has failed
	} else if err != nil {
		answer(w, statusOf(err, http.StatusBadRequest), report.NewFailure("", err))
	}
}

// write gives up on a client that has stopped reading.
func (g *gateway) write(w http.ResponseWriter, text string) error {
	controller := http.NewResponseController(w)
	if err := controller.SetWriteDeadline(time.Now().Add(g.Timeout)); err != nil {
		return err
	}
	if _, err := fmt.Fprint(w, text); err != nil {
		return err
	}
	return controller.Flush()
}
