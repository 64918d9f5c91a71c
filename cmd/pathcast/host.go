package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/gateway"
	"example.com/pathcast/internal/command/host"
	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/internal/command/watch"
	"example.com/pathcast/peer"
	"example.com/pathcast/signaling/server"
)

const hostTimeout = time.Minute

type hostOptions struct {
	serveOptions
	data, name         string
	places, lists      []string
	every              time.Duration
	open, allowPrivate bool
	pushing            pushFlags

	console *terminal.Console
	api     atomic.Pointer[http.Handler] // once the peer has joined
}

func newHostCommand() *cobra.Command {
	var o hostOptions
	cmd := &cobra.Command{
		Use:   "host --data DIR",
		Short: "Run a group: its page, its server, a keeper, its feeds and its gateway",
		Long: `Run a group, in one process and on one HTTP port.

The first line that it prints is the owner's personal link. Open it, and invite
the others from the page. Unlike serve, a host is a member, and can read the
group's documents.`,
		Example: `  pathcast host --data club --listen :8080 --watch https://example.org/alerts.atom
  pathcast host --data club --domain alerts.example.org`,
		Args:    cobra.NoArgs,
		PreRunE: refuseEmptyFlags,
		RunE:    func(cmd *cobra.Command, _ []string) error { return untilInterrupted(o.run(cmd)) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.data, "data", "", "keep the group's keys, documents and feeds in `DIR`")
	flags.StringVar(&o.name, "name", "owner", "the owner's `NAME`, when the group is made")
	flags.StringArrayVar(&o.places, "watch", nil, "publish what is new at this `URL` or in this folder; may be repeated")
	flags.StringArrayVar(&o.lists, "opml", nil, "also watch the feeds that the OPML `FILE` lists")
	durationFlag(flags, &o.every, "every", 0, "the pause between two polls of a feed (default 5m, or more if the feed asks)")
	flags.BoolVar(&o.allowPrivate, "allow-private-feeds", false, "let the feeds that admins add reach private addresses")
	flags.BoolVar(&o.open, "open", false, "also serve the open network, and any other")
	o.register(cmd)
	o.pushing.register(cmd)
	return cmd
}

func (o *hostOptions) run(cmd *cobra.Command) (err error) {
	if o.console = newConsole(cmd); o.data == "" {
		return errors.New("give --data DIR, where the group is kept")
	}
	var sources []watch.Source
	if len(o.places)+len(o.lists) > 0 {
		if sources, err = readSources(o.places, o.lists, cmd.InOrStdin(), o.console); err != nil {
			return err
		}
	}
	if o.https.domain != "" && o.https.acme.Cache == "" {
		o.https.acme.Cache = filepath.Join(o.data, "acme")
	}
	cfg, err := o.config(cmd)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(o.data, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(o.data, "host.lock"))
	if locked, err := lock.TryLock(); !locked {
		return errors.Join(err, fmt.Errorf("another host is using %s", o.data))
	}
	defer lock.Close()
	keys, err := host.OpenKeys(o.data, o.name)
	if err != nil {
		return err
	}
	if !o.open {
		if cfg.OnlyNetwork, err = peer.NetworkOf(keys.Link("http://localhost", keys.Host)); err != nil {
			return fmt.Errorf("the keys in %s: %w", o.data, err)
		}
	}
	cfg.API = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if api := o.api.Load(); api != nil {
			http.StripPrefix("/api", *api).ServeHTTP(w, r)
		} else {
			http.Error(w, "the host is starting", http.StatusServiceUnavailable)
		}
	})
	return o.serve(cmd.Context(), cfg, func(ctx context.Context, running *server.Server, place servePlace) error {
		inside, err := running.Inside()
		if err != nil {
			return err
		}
		page := place.forOthers(lanAddresses())
		return o.keep(ctx, keys.Link(inside, keys.Host), page, sources, func() { o.announce(keys.Link(page, keys.Owner), place) })
	})
}

// keep is the host as a member, until ctx ends.
func (o *hostOptions) keep(ctx context.Context, link, page string, sources []watch.Source, ready func()) error {
	records, err := watch.OpenRecords(o.data)
	if err != nil {
		return err
	}
	defer records.Close()
	feeds, err := host.OpenFeeds(o.data, sources, o.allowPrivate)
	if err != nil {
		return err
	}
	flags := networkFlags{link: link, data: o.data, timeout: hostTimeout}
	return o.pushing.withKeeper(ctx, flags, page, o.console, func(p *peer.Peer) error {
		if err := flags.waitConnected(ctx, p); err != nil {
			return err
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		routes, closeRoutes, err := gateway.Routes(ctx, p, gateway.Config{Timeout: hostTimeout, Linger: time.Hour, Alone: true})
		if err != nil {
			return err
		}
		defer closeRoutes()
		pub := publisher.Start(ctx, p, publisher.Config{Timeout: hostTimeout, Alone: true, Stored: true, Report: func(name string, _ peer.Receipt, err error) {
			if err != nil && ctx.Err() == nil {
				o.console.Notef("%s: %v", name, err)
			}
		}})
		defer pub.Close()
		watcher, err := watch.Start(ctx, sources, watch.Config{
			Every: o.every, Timeout: hostTimeout, Settle: 2 * time.Second, Records: records, Network: p.Network(),
			Publish: pub.PublishDurably, Outbox: resumed(p), Notef: o.console.Notef,
		})
		if err != nil {
			return err
		}
		if err := feeds.Watch(watcher); err != nil {
			stop()
			_ = watcher.Wait() // it only tells of the stop
			return err
		}
		api, forAdmins := http.NewServeMux(), gateway.ForMembers(p, feeds.Routes(), peer.Admin)
		api.Handle("/", gateway.ForMembers(p, routes))
		api.Handle("/feeds", forAdmins)
		api.Handle("/feeds/", forAdmins)
		o.api.Store(new(http.Handler(api)))
		ready()
		return watcher.Wait()
	})
}

func (o *hostOptions) announce(link string, place servePlace) {
	fmt.Fprintln(o.console, link)
	if o.logFormat != "text" {
		return
	}
	o.console.NoteCode(link)
	o.console.Notef("That is the owner's link, so keep it to yourself. Open it, and invite the others under Members.")
	if place.address.Addr().IsLoopback() {
		o.console.Notef("Only this machine can connect. For others, start with --listen :%d or --domain NAME.", place.address.Port())
	}
	if place.relayPort != 0 {
		o.console.Notef("A firewall must let in TCP port %d, and UDP and TCP port %d for STUN and TURN.", place.address.Port(), place.relayPort)
	}
}
