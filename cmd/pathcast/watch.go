package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/publisher"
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
what is there. With --data, a restart goes on where the last run stopped.`,
		Example: `  pathcast watch --data watcher https://example.org/alerts.atom
  pathcast watch --data watcher --opml feeds.opml --every 15m
  pathcast watch --data watcher --every 10s reports`,
		RunE: func(cmd *cobra.Command, places []string) error {
			ctx, console := cmd.Context(), newConsole(cmd)
			if cfg.Every <= 0 || cfg.Settle < 0 {
				return errors.New("--every must be more than 0, and --settle not less")
			}
			sources, err := readSources(places, lists, cmd.InOrStdin(), console)
			if err != nil {
				return err
			}
			if flags.data == "" {
				console.Notef("warning: without --data, what was seen is forgotten at exit, and the next run begins with a first poll again")
			}
			if cfg.Records, err = watch.OpenRecords(flags.data); err != nil {
				return err
			}
			defer cfg.Records.Close()
			_, err = flags.withPublisher(ctx, console, func(p *peer.Peer, pub *publisher.Publisher, each *xpath.Query) error {
				for _, publication := range p.Resumed() {
					cfg.Outbox = append(cfg.Outbox, watch.Publication{ID: publication.ID, Name: publication.Name})
				}
				cfg.Timeout, cfg.Network, cfg.Each = flags.timeout, p.Network(), each
				cfg.Join, cfg.Publish = pub.Join, pub.PublishDurably
				cfg.Notef, cfg.Meter = console.Notef, console.Meter
				return watch.Run(ctx, sources, cfg)
			})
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
