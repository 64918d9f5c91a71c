// Package subscriber is a subscriber that prints, saves or passes on what it receives.
package subscriber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/sink"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

// The pauses before a program that failed is run again.
const firstRetry, lastRetry = time.Second, time.Minute

// Subscribe makes queries the peer's only subscriptions, or with none keeps the
// stored ones, and waits until the network has confirmed them all. What was
// published for a query that is replaced still arrives. The timeout is for each
// step, so that a long list is not failed for its length.
func Subscribe(ctx context.Context, p *peer.Peer, queries []peer.Query, timeout time.Duration) error {
	await := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return step(ctx)
	}
	if len(queries) == 0 && len(p.Subscriptions()) == 0 {
		return errors.New("there is no query: give an XPath, --queries FILE, or the --data of an earlier run")
	}
	replaced := replacedBy(queries, p)
	if err := add(p, queries, replaced); err != nil {
		return err
	}
	if err := await(p.WaitConnected); err != nil {
		return err
	}
	for _, subscription := range p.Subscriptions() {
		if err := await(subscription.Wait); err != nil {
			return err
		}
	}
	// Only now, so that one query or the other is active at every moment.
	for _, subscription := range replaced {
		startRetiring(subscription)
	}
	for _, subscription := range replaced {
		if err := await(subscription.Retire); err != nil {
			return err
		}
	}
	return nil
}

func replacedBy(queries []peer.Query, p *peer.Peer) []*peer.Subscription {
	wanted := map[string]bool{}
	for _, query := range queries {
		wanted[identity(query)] = true
	}
	return slices.DeleteFunc(p.Subscriptions(), func(stored *peer.Subscription) bool {
		return len(queries) == 0 || wanted[identity(stored.Query())]
	})
}

// add retires replaced subscriptions early only where both sets together are past the peer's limit.
func add(p *peer.Peer, queries []peer.Query, replaced []*peer.Subscription) error {
	for _, query := range queries {
		_, err := p.Add(query, nil)
		if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodeLimit && len(replaced) > 0 {
			startRetiring(replaced[0])
			replaced = replaced[1:]
			_, err = p.Add(query, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func startRetiring(s *peer.Subscription) {
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	_ = s.Retire(noWait) // it ends here at once, and in the network in its own time
}

func identity(q peer.Query) string {
	return fmt.Sprintf("%q %q %#v", q.XPath, q.Namespaces, q.Variables) // maps print sorted
}

// A Receiver deals with notifications.
type Receiver struct {
	Console *terminal.Console
	JSON    bool
	Folder  *sink.Folder  // may be nil
	Program *sink.Program // may be nil
	Count   int           // how many to wait for; 0 is no end
}

// Receive runs until Count is reached, ctx ends, or output fails. A
// notification that was not dealt with in full stays in the peer's inbox.
func (r Receiver) Receive(ctx context.Context, p *peer.Peer) error {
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
func (r Receiver) Handle(ctx context.Context, n peer.Notification) error {
	notification, err := report.NewNotification(n)
	if err != nil {
		return err
	}
	if r.Folder != nil {
		if notification.File, err = r.Folder.Save(n.Name, n.Document); err != nil {
			return err
		}
	}
	if r.Program != nil {
		if err := r.runProgram(ctx, notification, n.Document); err != nil {
			return err
		}
	}
	text := notification.Heading()
	if r.Console.OnScreen() {
		text = notification.Card()
	} else if !r.JSON && r.Folder == nil && r.Program == nil {
		text += strings.TrimSpace(terminal.Text(notification.Document)) + "\n\n"
	}
	return r.print(notification, text)
}

// runProgram insists, because a notification counts as handled only once it has been.
func (r Receiver) runProgram(ctx context.Context, n report.Notification, document []byte) error {
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		err := r.Program.Run(ctx, n, document)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			r.Console.Notef("%s: %v; trying again in %v", n.Name, err, pause)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r Receiver) print(value any, text string) error {
	if r.JSON {
		return report.WriteJSON(r.Console, value)
	}
	_, err := io.WriteString(r.Console, text)
	return err
}
