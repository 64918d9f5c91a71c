package subscriber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/sink"
	"example.com/pathcast/internal/command/template"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// The pauses before what has failed is tried again, and the longest that a server may ask for.
const firstRetry, lastRetry, longestAsked = time.Second, time.Minute, 24 * time.Hour

// A Receiver deals with notifications. Any of its pointers but the first may be nil.
type Receiver struct {
	Console  *terminal.Console
	JSON     bool
	Template *template.Template
	Folder   *sink.Folder
	Program  *sink.Program
	Webhook  *sink.Webhook
	Count    int    // how many to wait for; 0 is no end
	Retries  int    // of a program or a post; less than 0 is no end
	Aside    string // the folder for the documents that they refuse

	// Queries are those that may have matched, for the template.
	Queries []peer.Query
	// SetAside counts the documents that were.
	SetAside int
}

// Receive runs until Count is reached, ctx ends, or output fails. A
// notification that was not dealt with in full stays in the peer's inbox.
func (r *Receiver) Receive(ctx context.Context, p *peer.Peer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	received := 0
	return p.Receive(ctx, func(n peer.Notification) error {
		if n.Gap != nil {
			gap := report.NewGap(n)
			return r.print(gap, terminal.Line(gap.String())+"\n")
		}
		for _, query := range n.OverBudget {
			r.Console.Notef("%s: undecided, since this query takes too much work on it: %s", n.Name, query)
		}
		if len(n.Matched)+len(n.Replaces) == 0 {
			return nil
		}
		if err := r.Handle(ctx, n); err != nil {
			return err
		}
		if received++; received == r.Count {
			stop()
		}
		return nil
	})
}

// Handle deals with one notification.
func (r *Receiver) Handle(ctx context.Context, n peer.Notification) error {
	notification, err := report.NewNotification(n)
	if err != nil {
		return err
	}
	var pieces []template.Piece
	if r.Template != nil {
		pieces = r.Template.Fill(notification, n.Document, r.matched(n))
	}
	if r.Folder != nil {
		notification.File, err = r.Folder.Save(n.Name, n.Document)
	}
	if r.Program != nil && err == nil {
		err = r.insist(ctx, n, func() error { return r.Program.Run(ctx, notification, n.Document) })
	}
	if r.Webhook != nil && err == nil {
		err = r.insist(ctx, n, func() error { return r.Webhook.Post(ctx, notification, pieces) })
	}
	if err != nil {
		return err
	}
	text := notification.Heading()
	switch {
	case r.Template != nil:
		text = template.Join(pieces, func(value string) string { return terminal.Line(strings.Join(strings.Fields(value), " ")) }) + "\n"
	case r.Console.OnScreen():
		text = notification.Card()
	case !r.JSON && r.Folder == nil && r.Program == nil && r.Webhook == nil:
		text += strings.TrimSpace(terminal.Text(notification.Document)) + "\n\n"
	}
	return r.print(notification, text)
}

func (r *Receiver) matched(n peer.Notification) (queries []*xpath.Query) {
	for _, q := range r.Queries {
		if len(n.Matched) > 0 && q.XPath == n.Matched[0] {
			if query, err := xpath.CompileWith(q.XPath, q.Namespaces, q.Variables); err == nil {
				queries = append(queries, query)
			}
		}
	}
	return queries
}

// insist returns nil once a document has been taken, or has been set aside.
func (r *Receiver) insist(ctx context.Context, n peer.Notification, try func() error) error {
	for retries, pause := 0, firstRetry; ; retries, pause = retries+1, min(2*pause, lastRetry) {
		err := try()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		wait := pause
		refusal, refused := errors.AsType[*sink.Refusal](err)
		if refused && refusal.ForGood || retries == r.Retries {
			return r.setAside(n, err)
		} else if refused {
			wait = max(wait, min(refusal.RetryAfter, longestAsked))
		}
		r.Console.Notef("%s: %v; trying again in %v", n.Name, err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Receiver) setAside(n peer.Notification, cause error) error {
	folder, err := sink.NewFolder(r.Aside)
	var path string
	if err == nil {
		path, err = folder.Save(n.Name, n.Document)
	}
	if err != nil {
		return fmt.Errorf("%s: %w, and it cannot be set aside: %w", terminal.Line(n.Name), cause, err)
	}
	r.SetAside++
	r.Console.Notef("%s: %v; set aside as %s", n.Name, cause, path)
	return nil
}

func (r *Receiver) print(value any, text string) error {
	if r.JSON {
		return report.WriteJSON(r.Console, value)
	}
	_, err := io.WriteString(r.Console, text)
	return err
}
