package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/peer"
)

type searchFlags struct {
	subscribeFlags
	all bool
}

func newSearchCommand() *cobra.Command {
	var f searchFlags
	cmd := &cobra.Command{
		Use:   "search [XPATH...]",
		Short: "Print the kept documents that match, newest first",
		Long: `Print the kept documents that match, newest first. With no query, any does.

The exit status is 0 if something matched, and 1 if nothing did. If nothing
did and part of the history could not be asked, it is 2.`,
		Example: `  pathcast search "/alert/info[severity = 'Severe']"
  pathcast search --since 2d --all "$(pathcast recipe words 'heat pump')"`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	f.registerOutput(flags)
	flags.StringVar(&f.since, "since", "", "only what was published since a `TIME`, or for so long, such as 2d")
	flags.BoolVar(&f.all, "all", false, "also what is replaced, cancelled or expired")
	flags.IntVar(&f.count, "limit", 0, "stop after `N` documents")
	return cmd
}

func (f *searchFlags) run(cmd *cobra.Command, args []string) error {
	search := peer.Search{All: f.all}
	var err error
	if search.Since, err = period.Ago(f.since); err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if f.count < 0 {
		return errors.New("--limit cannot be negative")
	}
	if search.Queries, err = f.loadQueries(cmd, args); err != nil {
		return err
	}
	receiver, err := f.newReceiver(cmd)
	if err != nil {
		return err
	}
	receiver.Queries = search.Queries
	err = f.visit(cmd.Context(), receiver.Console, func(p *peer.Peer) error {
		// A search may take long, so the timeout is for each hit.
		ctx, cancel := context.WithCancelCause(cmd.Context())
		defer cancel(nil)
		silence := time.AfterFunc(f.timeout, func() {
			cancel(fmt.Errorf("the search did not end within %v of its last hit (--timeout allows longer)", f.timeout))
		})
		defer silence.Stop()
		found := 0
		for hit, err := range p.Search(ctx, search) {
			if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodePartial && found > 0 {
				receiver.Console.Notef("%v", err)
				return nil
			} else if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			} else if err != nil {
				return err
			}
			silence.Stop()
			if err := receiver.Handle(ctx, hit); err != nil {
				return err
			}
			if found++; found == f.count {
				break
			}
			silence.Reset(f.timeout)
		}
		if found == 0 {
			return exitStatus(1)
		}
		return nil
	})
	return orSetAside(err, receiver)
}
