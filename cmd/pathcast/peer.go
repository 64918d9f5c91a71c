package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/gateway"
	"example.com/pathcast/peer"
)

func newPeerCommand() *cobra.Command {
	var (
		flags   networkFlags
		pushing pushFlags
		cfg     gateway.Config
		address string
	)
	cmd := &cobra.Command{
		Use:   "peer",
		Short: "Stay in the network as a keeper, with an optional HTTP gateway",
		Long: `Stay in the network as a keeper, until Ctrl-C.

A keeper holds a copy of all subscriptions, mail and documents, so that they
outlast the tabs. With --data it sends Web Push to those that are closed.
With --http it also publishes and subscribes for programs such as curl.`,
		Example: `  pathcast peer --data keeper --http 127.0.0.1:8081
  curl --data-binary @alert.xml 'http://127.0.0.1:8081/publish?name=alert.xml'
  curl -NG --data-urlencode 'xpath=/alert' http://127.0.0.1:8081/subscribe`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, console := cmd.Context(), newConsole(cmd)
			if cfg.Token != "" && address == "" {
				return errors.New("--token guards the gateway, which --http turns on")
			}
			if cfg.Alone && address == "" {
				return errors.New("--alone is for the gateway, which --http turns on")
			}
			cfg.Token, cfg.Timeout = cmp.Or(cfg.Token, os.Getenv("PATHCAST_TOKEN")), flags.timeout
			return untilInterrupted(pushing.withKeeper(ctx, flags, flags.server(), console, func(p *peer.Peer) error {
				listener, err := listenIfAsked(ctx, address, cfg.Token)
				if err != nil {
					return err
				}
				if err := flags.waitConnected(ctx, p); err != nil {
					return err
				}
				console.Notef("joined as %s", p.Status().ID)
				if listener != nil {
					console.Notef("gateway at http://%s", listener.Addr())
				}
				noteIfAlone(p, console)
				if listener != nil {
					return gateway.Serve(ctx, listener, p, cfg)
				}
				<-ctx.Done()
				return nil
			}))
		},
	}
	flags.register(cmd)
	pushing.register(cmd)
	cmd.Flags().StringVar(&address, "http", "", "serve the HTTP gateway at `ADDRESS`, such as 127.0.0.1:8081")
	cmd.Flags().StringVar(&cfg.Token, "token", "", "require this bearer `TOKEN`, which allows addresses beyond loopback (default $PATHCAST_TOKEN)")
	cmd.Flags().BoolVar(&cfg.Alone, "alone", false, "let the gateway publish even if it has never met a member or a subscriber")
	durationFlag(cmd.Flags(), &cfg.Linger, "linger", time.Hour, "how long a dropped event stream stays subscribed; after that it resumes from history")
	return cmd
}

func listenIfAsked(ctx context.Context, address, token string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	listener, err := gateway.Listen(ctx, address, token)
	if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	return listener, nil
}
