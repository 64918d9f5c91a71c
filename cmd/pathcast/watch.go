package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/internal/command/watch"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

func newWatchCommand() *cobra.Command {
	var (
		flags publishFlags
		cfg   watch.Config
		lists []string
	)
	cmd := &cobra.Command{
		Use:   "watch URL|DIR...",
		Short: "Publish what is new in feeds or folders",
		Long: `Publish what is new in feeds or folders, until Ctrl-C.

RSS and Atom feeds are published item by item. A source's first poll only notes
what is there. A restart goes on where the last run stopped.`,
		Example: `  pathcast watch https://example.org/alerts.atom
  pathcast watch --opml feeds.opml --every 15m
  pathcast watch --every 10s reports`,
		RunE: func(cmd *cobra.Command, places []string) error {
			ctx, console := cmd.Context(), newConsole(cmd)
			if cfg.Every <= 0 || cfg.Settle < 0 {
				return errors.New("--every must be more than 0, and --settle not less")
			}
			sources, err := readSources(places, lists, cmd.InOrStdin(), console)
			if err != nil {
				return err
			}
			if cfg.Each, err = flags.compileEach(); err != nil {
				return err
			}
			err = runWatch(ctx, &flags, console, sources, cfg)
			if ctx.Err() != nil && errors.Is(err, errWatched) {
				return nil
			}
			return untilInterrupted(err)
		},
	}
	flags.register(cmd)
	cmd.Flags().DurationVar(&cfg.Every, "every", 5*time.Minute, "the pause between two polls of a source")
	cmd.Flags().DurationVar(&cfg.Settle, "settle", 2*time.Second, "how long a file must stay unchanged before it is read")
	cmd.Flags().BoolVar(&cfg.Backlog, "backlog", false, "also publish what a source's first poll finds")
	cmd.Flags().BoolVar(&cfg.Updates, "updates", false, "publish an item again when its update time changes")
	cmd.Flags().StringArrayVar(&lists, "opml", nil, "also watch the feeds that the OPML `FILE` lists")
	return cmd
}

func runWatch(ctx context.Context, flags *publishFlags, console *terminal.Console, sources []watch.Source, cfg watch.Config) error {
	keys := watch.Keys(sources, cfg.Each)
	// The watch that this one replaces may still be on its way out.
	patience, cancel := context.WithTimeout(ctx, flags.timeout)
	defer cancel()
	waiting := sync.OnceFunc(func() { console.Notef("waiting for another run that has one of these sources") })
	stay, err := flags.beginStay(console, func(n *state.Network) (*state.Seat, error) {
		return state.Await(patience, func() (*state.Seat, error) { return n.ForWatch(keys) }, waiting)
	})
	if err != nil {
		return err
	}
	defer stay.end()
	if stay == nil {
		if cfg.Records, err = watch.OpenRecords(flags.data); err != nil {
			return err
		}
		defer cfg.Records.Close()
	}
	_, err = flags.withPublisher(ctx, console, func(p *peer.Peer, pub *publisher.Publisher, _ *xpath.Query) error {
		if stay != nil {
			records, release, err := stay.adopt(keys, func(key string) (*state.Folder, error) {
				return state.Await(patience, func() (*state.Folder, error) { return stay.Source(key) }, waiting)
			})
			if err != nil {
				return unusableState(err)
			}
			defer release()
			defer stay.finishMeanwhile(ctx)()
			cfg.Records = records
		}
		cfg.Timeout, cfg.Network, cfg.Outbox = flags.timeout, p.Network(), resumed(p)
		cfg.Join = pub.Join
		cfg.Publish = func(ctx context.Context, name string, document []byte) (string, error) {
			return pub.PublishDurably(ctx, peer.Document{Name: name, Bytes: document})
		}
		cfg.Notef, cfg.Meter = console.Notef, console.Meter
		return watch.Run(ctx, sources, cfg)
	})
	return err
}

func resumed(p *peer.Peer) (outbox []watch.Publication) {
	for _, publication := range p.Resumed() {
		outbox = append(outbox, watch.Publication{ID: publication.ID, Name: publication.Name})
	}
	return outbox
}

func readSources(places, lists []string, stdin io.Reader, console *terminal.Console) ([]watch.Source, error) {
	for _, list := range lists {
		data, err := readList(list, stdin)
		if err != nil {
			return nil, err
		}
		urls, unusable, err := watch.ReadOPML(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", list, err)
		}
		for _, err := range unusable {
			console.Notef("%s: skipped: %v", list, err)
		}
		places = append(places, urls...)
	}
	if len(places) == 0 {
		return nil, errors.New("there is nothing to watch: give a URL, a folder or --opml FILE")
	}
	return watch.Sources(places)
}

func readList(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(stdin)
	}
	return os.ReadFile(path)
}
