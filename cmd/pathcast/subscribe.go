package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/internal/command/queryfile"
	"example.com/pathcast/internal/command/subscriber"
	"example.com/pathcast/peer"
)

type subscribeFlags struct {
	networkFlags
	queries queryfile.Flags
	count   int
	since   string
	output  outputFlags
}

func newSubscribeCommand() *cobra.Command {
	var f subscribeFlags
	cmd := &cobra.Command{
		Use:   "subscribe [XPATH...]",
		Short: "Print, save or pass on the documents that match some queries",
		Long: `Print, save or pass on the documents that match some queries, until Ctrl-C.

With --data the subscriptions outlast the process, and the next run gets what
was published meanwhile. Queries that are given replace the stored ones, and
what was published for those still arrives.`,
		Example: `  pathcast subscribe "/alert/info[severity = 'Severe']"
  pathcast subscribe --data inbox --out alerts --queries queries.txt
  pathcast subscribe --exec 'wc -c' //testcase/failure
  pathcast subscribe --post "$WEBHOOK" --text '{@name}: {failure/@message}' '//testcase[failure]'`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	f.registerOutput(flags)
	flags.IntVar(&f.count, "count", 0, "exit after `N` notifications")
	flags.StringVar(&f.since, "since", "", "begin with what was kept since a `TIME`, or for so long, such as 2d")
	return cmd
}

func (f *subscribeFlags) registerOutput(flags *pflag.FlagSet) {
	f.queries.Register(flags)
	f.output.register(flags)
}

func (f *subscribeFlags) run(cmd *cobra.Command, args []string) error {
	queries, err := f.loadQueries(cmd, args)
	if err != nil {
		return err
	}
	since, err := period.Ago(f.since)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if len(queries) == 0 && f.since != "" {
		return errors.New("--since is for new queries; stored ones go on from where they were")
	}
	for i := range queries {
		queries[i].Since = since
	}
	if f.count < 0 {
		return errors.New("--count cannot be negative")
	}
	receiver, err := f.newReceiver(cmd)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	receiver.Count, receiver.Queries = f.count, queries
	err = f.withPeer(ctx, receiver.Console, func(p *peer.Peer) error {
		for _, stored := range p.Subscriptions() {
			receiver.Queries = append(receiver.Queries, stored.Query())
		}
		if err := subscriber.Subscribe(ctx, p, queries, f.timeout); err != nil {
			return err
		}
		receiver.Console.Notef("subscribed")
		noteIfAlone(p, receiver.Console)
		hinting, stop := context.WithCancel(ctx)
		var hint sync.WaitGroup
		hint.Go(func() { subscriber.Hint(hinting, p, queries, receiver.Console) })
		defer hint.Wait()
		defer stop()
		return receiver.Receive(ctx, p)
	})
	return orSetAside(untilInterrupted(err), receiver)
}

func (f *subscribeFlags) loadQueries(cmd *cobra.Command, args []string) ([]peer.Query, error) {
	loaded, err := f.queries.Load(cmd.InOrStdin(), args)
	if err != nil {
		return nil, err
	}
	if len(loaded) == 0 && f.queries.File != "" {
		return nil, fmt.Errorf("there is no query in %s", f.queries.File)
	}
	queryfile.Warn(cmd.ErrOrStderr(), loaded)
	queries := make([]peer.Query, len(loaded))
	for i, query := range loaded {
		queries[i] = peer.Query{XPath: query.String(), Namespaces: query.Namespaces(), Variables: query.Variables()}
	}
	return queries, nil
}

func (f *subscribeFlags) newReceiver(cmd *cobra.Command) (*subscriber.Receiver, error) {
	return f.output.newReceiver(cmd, f.networkFlags, f.queries)
}
