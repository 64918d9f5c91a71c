package main

import (
	"context"
	"net/url"
	"sync"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/push"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

// pushFlags are shared by the commands that are keepers.
type pushFlags struct{ allowPrivate bool }

func (f *pushFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.allowPrivate, "allow-private-push", false, "let Web Push go to http, and to private addresses")
}

// withKeeper is withPeer for a keeper. With a folder for its key it also sends Web Push, in the name of a page's host.
func (f *pushFlags) withKeeper(ctx context.Context, flags networkFlags, page string, console *terminal.Console, work func(*peer.Peer) error) error {
	if flags.role.Keeper = true; flags.data == "" {
		return flags.withPeer(ctx, console, work)
	}
	keys, err := push.OpenKeys(flags.data)
	if err != nil {
		return err
	}
	flags.role.PushKey = keys.Public
	return flags.withPeer(ctx, console, func(p *peer.Peer) error {
		address, err := url.Parse(page)
		if err != nil {
			return err
		}
		var pushing sync.WaitGroup
		defer pushing.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		pushing.Go(func() {
			push.Run(ctx, p, push.Config{Keys: keys, Contact: address.Hostname(), AllowPrivate: f.allowPrivate, Notef: console.Notef})
		})
		return work(p)
	})
}
