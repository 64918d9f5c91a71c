package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/signaling"
	"example.com/pathcast/signaling/server"
	"example.com/pathcast/www"
)

const shutdownGrace = 5 * time.Second

type serveOptions struct {
	server         server.Config
	relay          server.Relay
	https          httpsOptions
	noRelay        bool
	relayAllow     []string
	iceServers     []string
	trustedProxies []string
	logFormat      string
	logLevel       slog.Level

	given func(flag string) bool
}

func newServeCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the page, and introduce its visitors to each other",
		Long: `Serve the page, and introduce its visitors to each other. The server never sees
a query or a document, and peers that have met go on without it.

When it listens beyond this machine it also runs STUN and TURN, for peers that
cannot reach each other directly.`,
		Example: `  pathcast serve                              # this machine only
  pathcast serve --listen :8080               # the local network
  pathcast serve --domain alerts.example.org  # the internet, with HTTPS`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := o.config(cmd)
			if err != nil {
				return err
			}
			return o.serve(cmd.Context(), cfg, func(ctx context.Context, _ *server.Server, place servePlace) error {
				fmt.Fprintln(cmd.OutOrStdout(), place.link())
				if o.logFormat == "text" {
					fmt.Fprint(cmd.ErrOrStderr(), place.advice(lanAddresses()))
				}
				<-ctx.Done()
				return nil
			})
		},
	}
	o.register(cmd)
	return cmd
}

func (o *serveOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.server.Listen, "listen", "127.0.0.1:8080", "the `address` of the page; :443 with --domain")
	o.https.register(cmd)
	flags.StringSliceVar(&o.trustedProxies, "trusted-proxy", []string{"127.0.0.1", "::1"}, "believe X-Forwarded-For from these `ranges`")

	flags.StringVar(&o.relay.Listen, "turn-listen", "", "the UDP and TCP `address` of STUN and TURN (default port 3478 of --listen's host, and none on loopback)")
	flags.StringVar(&o.relay.Host, "turn-host", "", "the `name` by which peers reach STUN and TURN (default the page's)")
	flags.TextVar(&o.relay.Address, "turn-address", netip.Addr{}, "this machine's public `IP`, if it is behind a NAT")
	flags.StringSliceVar(&o.relayAllow, "turn-allow", nil, "also relay to these private `ranges`")
	flags.IntVar(&o.relay.BytesPerSecond, "turn-rate", server.DefaultRelayRate, "the most `bytes` a second relayed for one address")
	flags.BoolVar(&o.noRelay, "no-turn", false, "run neither STUN nor TURN")
	flags.StringArrayVar(&o.iceServers, "ice-server", nil, "use this `URL` instead: stun:HOST or turn:USER:PASSWORD@HOST (repeatable; default $PATHCAST_ICE_SERVERS)")
	cmd.MarkFlagsMutuallyExclusive("no-turn", "turn-listen")

	flags.IntVar(&o.server.MaxConnections, "max-connections", server.DefaultMaxConnections, "the most connections in all")
	flags.IntVar(&o.server.Limits.PerAddress, "max-per-address", signaling.DefaultPerAddress, "the most connections from one address")
	flags.IntVar(&o.server.Limits.Members, "max-members", signaling.DefaultMembers, "the most members of one network")
	flags.StringVar(&o.logFormat, "log-format", "text", "text or json")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "the `level`: debug, info, warn or error")
}

// serve runs the server for as long as work does, whose context also ends if the server fails.
func (o *serveOptions) serve(ctx context.Context, cfg server.Config, work func(context.Context, *server.Server, servePlace) error) (err error) {
	slow := time.AfterFunc(2*time.Second, func() {
		cfg.Log.Info("compiling and compressing the page's WebAssembly; this takes a minute or so, once")
	})
	cfg.Page, err = www.Handler(ctx)
	slow.Stop()
	if ctx.Err() != nil {
		return nil // stopping is no failure, even this early
	} else if err != nil {
		return err
	}
	running, err := server.Start(cfg)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, syscall.EACCES) {
		return fmt.Errorf("%w; choose another port with --listen or --turn-listen", err)
	} else if err != nil {
		return err
	}
	defer o.https.redirect(running.Addr(), cfg.Log)()

	place := servePlace{address: running.Addr(), secure: cfg.TLS != nil, name: o.https.name, relayPort: running.RelayPort()}
	cfg.Log.Info("serving", "address", place.address, "turn_port", place.relayPort, "version", version())
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(<-running.Failed()) }()
	if err = work(serving, running, place); serving.Err() != nil && ctx.Err() == nil {
		err = context.Cause(serving)
	}
	cfg.Log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return errors.Join(err, running.Shutdown(grace))
}

// config checks the flags before anything slow is done.
func (o *serveOptions) config(cmd *cobra.Command) (server.Config, error) {
	cfg, logs := o.server, cmd.ErrOrStderr()
	if o.given = cmd.Flags().Changed; o.https.domain != "" && !o.given("listen") {
		cfg.Listen = ":443"
	}
	host, _, err := net.SplitHostPort(cfg.Listen)
	if err != nil {
		return cfg, fmt.Errorf("--listen %q is not HOST:PORT, such as 127.0.0.1:8080 or :8080", cfg.Listen)
	}
	if min(cfg.MaxConnections, cfg.Limits.PerAddress, cfg.Limits.Members, o.relay.BytesPerSecond) < 1 {
		return cfg, errors.New("--turn-rate and each --max flag must be at least 1")
	}
	switch options := (&slog.HandlerOptions{Level: o.logLevel}); o.logFormat {
	case "text":
		cfg.Log = slog.New(slog.NewTextHandler(logs, options))
	case "json":
		cfg.Log = slog.New(slog.NewJSONHandler(logs, options))
	default:
		return cfg, fmt.Errorf("--log-format %q is neither text nor json", o.logFormat)
	}
	if cfg.TrustedProxies, err = parseRanges("--trusted-proxy", o.trustedProxies); err != nil {
		return cfg, err
	}
	if cfg.ICEServers, err = signaling.ParseICEServers(cmp.Or(strings.Join(o.iceServers, " "), os.Getenv("PATHCAST_ICE_SERVERS"))); err != nil {
		return cfg, err
	}
	if err := o.checkRelay(); err != nil {
		return cfg, err
	}
	if cfg.TLS, err = o.https.config(cfg.Log); err != nil {
		return cfg, err
	}
	ip, _ := netip.ParseAddr(host)
	local := ip.IsLoopback() || host == "localhost"
	if o.relay.Listen != "" || !o.noRelay && !local && len(cfg.ICEServers) == 0 {
		port := "" // 3478, or any
		if o.https.domain != "" {
			port = "3478" // a firewall lets in no other
		}
		o.relay.Listen = cmp.Or(o.relay.Listen, net.JoinHostPort(host, port))
		o.relay.PageHost = o.https.name
		cfg.Relay = &o.relay
	}
	return cfg, o.checkIdleFlags(cfg)
}

// checkIdleFlags refuses a flag for something that will not run, since whoever gave it believes otherwise.
func (o *serveOptions) checkIdleFlags(cfg server.Config) error {
	for _, flag := range []string{"acme-email", "acme-directory", "acme-cache"} {
		if o.given(flag) && o.https.domain == "" {
			return fmt.Errorf("--%s does nothing without --domain", flag)
		}
	}
	for _, flag := range []string{"turn-host", "turn-address", "turn-allow", "turn-rate"} {
		if o.given(flag) && cfg.Relay == nil {
			return fmt.Errorf("--%s does nothing, because STUN and TURN would not run; turn them on with --turn-listen :3478", flag)
		}
	}
	return nil
}

func (o *serveOptions) checkRelay() (err error) {
	if _, _, err := net.SplitHostPort(o.relay.Listen); err != nil && o.relay.Listen != "" {
		return fmt.Errorf("--turn-listen %q is not HOST:PORT, such as :3478", o.relay.Listen)
	}
	if _, err := netip.ParseAddr(o.relay.Host); err != nil && strings.ContainsAny(o.relay.Host, ":/ ") {
		return fmt.Errorf("--turn-host %q is neither a bare name nor an address", o.relay.Host)
	}
	o.relay.Allow, err = parseRanges("--turn-allow", o.relayAllow)
	return err
}

func parseRanges(flag string, texts []string) ([]netip.Prefix, error) {
	ranges := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			ranges[i] = netip.PrefixFrom(address, address.BitLen())
		} else if ranges[i], err = netip.ParsePrefix(text); err != nil {
			return nil, fmt.Errorf("%s %q is neither an address nor a range such as 10.0.0.0/8", flag, text)
		}
	}
	return ranges, nil
}
