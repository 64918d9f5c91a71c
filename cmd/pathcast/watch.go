package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/internal/command/watch"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

func newWatchCommand() *cobra.Command {
	var (
		flags          publishFlags
		cfg            watch.Config
		lists, headers []string
	)
	cmd := &cobra.Command{
		Use:   "watch URL|DIR...",
		Short: "Publish what is new in feeds or folders",
		Long: `Publish what is new in feeds or folders, until Ctrl-C.

RSS, Atom and JSON feeds are published item by item, and a changed item replaces
its earlier self. A site's address stands for the feed that it advertises.
A source's first poll publishes only alerts that are in force, and notes the rest.
A restart goes on where the last run stopped.`,
		Example: `  pathcast watch https://example.org/alerts.atom
  pathcast watch --opml feeds.opml --every 15m
  pathcast watch --every 10s reports
  pathcast watch --once --header 'X-Api-Key: 1234' https://example.org/news.rss`,
		RunE: func(cmd *cobra.Command, places []string) error {
			ctx, console := cmd.Context(), newConsole(cmd)
			if cfg.Every <= 0 || cfg.Settle < 0 {
				return errors.New("--every must be more than 0, and --settle not less")
			}
			if !cmd.Flags().Changed("every") {
				cfg.Every = 0
			} else if cfg.Once {
				return errors.New("--once and --every contradict each other")
			}
			if cfg.Encoding != "" && !xmldoc.KnowsEncoding(cfg.Encoding) {
				return fmt.Errorf("--encoding takes a name such as utf-8, windows-1252 or shift_jis, not %q (UTF-16 is recognised without it)", cfg.Encoding)
			}
			sources, err := readSources(places, lists, cmd.InOrStdin(), console)
			if err != nil {
				return err
			}
			if cfg.Each, err = flags.compileEach(); err != nil {
				return err
			}
			if !httpguts.ValidHeaderFieldValue(cfg.UserAgent) {
				return errors.New("--user-agent must be one line of text")
			}
			if cfg.Header, err = parseHeaders(headers); err != nil {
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
	cmd.Flags().DurationVar(&cfg.Every, "every", watch.DefaultEvery, "the pause between two polls of a source; unless it is given, a feed may ask for more")
	cmd.Flags().BoolVar(&cfg.Once, "once", false, "poll each source once, wait for the receipts and exit")
	cmd.Flags().DurationVar(&cfg.Settle, "settle", 2*time.Second, "how long a file must stay unchanged before it is read")
	cmd.Flags().BoolVar(&cfg.Backlog, "backlog", false, "publish all that a source's first poll finds")
	cmd.Flags().BoolVar(&cfg.Updates, "updates", false, "publish an item again whenever its update time changes, even if nothing else has")
	cmd.Flags().StringVar(&cfg.Encoding, "encoding", "", "the `NAME` of the encoding that a mislabelled feed is really in")
	cmd.Flags().StringArrayVar(&headers, "header", nil, "send `'NAME: VALUE'` to the servers of the watched addresses; may be repeated")
	cmd.Flags().StringVar(&cfg.UserAgent, "user-agent", "", "the `TEXT` by which servers know the watcher")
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
	var pollFailed bool
	unpublished, err := flags.withPublisher(ctx, console, func(p *peer.Peer, pub *publisher.Publisher, _ *xpath.Query) error {
		if stay != nil {
			records, release, err := stay.adopt(keys, func(key string) (*state.Folder, error) {
				return state.Await(patience, func() (*state.Folder, error) { return stay.Source(key) }, waiting)
			})
			if err != nil {
				return unusableState(err)
			}
			defer release()
			if !cfg.Once {
				defer stay.finishMeanwhile(ctx)()
			}
			cfg.Records = records
		}
		cfg.Timeout, cfg.Network, cfg.Outbox = flags.timeout, p.Network(), resumed(p)
		cfg.Join, cfg.Publish = pub.Join, pub.PublishDurably
		cfg.Notef, cfg.Meter = console.Notef, console.Meter
		watcher, err := watch.Start(ctx, sources, cfg)
		if err != nil {
			return err
		}
		if err := watcher.Wait(); err != nil {
			return err
		}
		pollFailed = slices.ContainsFunc(watcher.List(), func(r watch.Report) bool { return r.Err != nil })
		if pub.Close(); stay != nil && !pub.Stalled() {
			stay.finishAll(ctx)
		}
		return nil
	})
	if err == nil && (pollFailed || unpublished) {
		return exitStatus(2)
	}
	return err
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, errors.New("--header takes a name, a colon and a value on one line, as in 'X-Api-Key: 1234'")
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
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
