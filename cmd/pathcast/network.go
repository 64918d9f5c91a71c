package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/pathcast/internal/codec/pagelink"
	"example.com/pathcast/internal/codec/period"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/peer"
)

const (
	slowLeave      = 3 * time.Second
	defaultNetwork = "http://127.0.0.1:8080"
)

// networkFlags are shared by the commands that join a network.
type networkFlags struct {
	link, data string
	movedFrom  string
	timeout    time.Duration
	role       peer.Config // what the command itself decides of its peer
}

func (f *networkFlags) register(cmd *cobra.Command) {
	cmd.PreRunE = refuseEmptyFlags
	flags := cmd.Flags()
	// The default stays out of the help, where it would show the secret.
	flags.StringVar(&f.link, "network", "", "the page's `LINK`, #secret included (default $PATHCAST_NETWORK, then "+defaultNetwork+")")
	flags.StringVar(&f.data, "data", "", "keep the identity, subscriptions, inbox and outbox in `DIR` between runs")
	flags.StringVar(&f.movedFrom, "moved-from", "", "bring what is kept of an open network along from the server at `LINK`")
	durationFlag(flags, &f.timeout, "timeout", time.Minute, "the longest wait for joining, for each receipt and for each query to be confirmed")
}

// durationFlag adds a flag that also takes days.
func durationFlag(flags *pflag.FlagSet, value *time.Duration, name string, usual time.Duration, usage string) {
	*value = usual
	flags.Var((*period.Value)(value), name, usage)
}

// refuseEmptyFlags keeps --network "$UNSET" from meaning the open network, and
// an empty --data, --token or --exec from meaning none.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func (f *networkFlags) network() string {
	return cmp.Or(f.link, os.Getenv("PATHCAST_NETWORK"), defaultNetwork)
}

// server is the link without its secrets, or empty for a bad one, which the peer refuses.
func (f *networkFlags) server() string {
	link, _ := pagelink.Parse(f.network())
	return link.Server
}

// lookAhead reads a link that the peer has already accepted.
func (f *networkFlags) lookAhead() int {
	link, _ := pagelink.Parse(f.network())
	return link.LookAhead
}

// withPeer runs work with a peer that has begun to join, and then leaves the
// ring cleanly, also after Ctrl-C.
func (f *networkFlags) withPeer(ctx context.Context, console *terminal.Console, work func(*peer.Peer) error) error {
	if f.timeout <= 0 {
		return errors.New("--timeout must be more than 0")
	}
	// A closed pipe, as under head, must be a failed write and not sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cfg := f.role
	cfg.Link, cfg.Data, cfg.MovedFrom = f.network(), f.data, f.movedFrom
	p, err := peer.Open(cfg)
	if err != nil {
		return withAdvice(err)
	}
	working, done := context.WithCancel(ctx)
	var noting sync.WaitGroup
	noting.Go(func() { noteTrouble(working, p, console) })
	err = withAdvice(work(p))
	done()
	noting.Wait()
	slow := time.AfterFunc(slowLeave, func() { console.Notef("still leaving the network; Ctrl-C now would leave subscriptions behind") })
	defer slow.Stop()
	return cmp.Or(err, p.Leave(context.WithoutCancel(ctx)))
}

// visit is withPeer for a command that only asks the network something.
func (f *networkFlags) visit(ctx context.Context, console *terminal.Console, work func(*peer.Peer) error) error {
	f.role.Guest = f.data == ""
	return f.withPeer(ctx, console, func(p *peer.Peer) error {
		if err := f.waitConnected(ctx, p); err != nil {
			return err
		}
		noteIfAlone(p, console)
		return work(p)
	})
}

func (f *networkFlags) waitConnected(ctx context.Context, p *peer.Peer) error {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	return p.WaitConnected(ctx)
}

// withAdvice names the flags that mend a failure to join.
func withAdvice(err error) error {
	e, ok := errors.AsType[*peer.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return errInterrupted
	case ok && e.Code == peer.CodeAlone:
		return fmt.Errorf("%w (--alone publishes all the same)", err)
	case ok && e.Code == peer.CodeOtherServer:
		return fmt.Errorf("%w (give each server a folder of its own or, if the network has moved, name the old server with --moved-from)", err)
	case ok && e.Code == peer.CodeUnreachable:
		return fmt.Errorf("%w (--network names the server, and `pathcast serve` starts one)", err)
	}
	return err
}

var errInterrupted = errors.New("interrupted")

// untilInterrupted is for the commands whose ordinary end is Ctrl-C.
func untilInterrupted(err error) error {
	if errors.Is(err, errInterrupted) {
		return nil
	}
	return err
}

func newConsole(cmd *cobra.Command) *terminal.Console {
	return terminal.NewConsole(cmd.OutOrStdout(), cmd.ErrOrStderr()).Until(cmd.Context())
}

// noteIfAlone gives a mistyped secret away.
func noteIfAlone(p *peer.Peer, console *terminal.Console) {
	if p.Status().Alone {
		console.Notef("this network has no other member at the moment")
	}
}

// noteTrouble tells of trouble and of its end, until ctx ends.
func noteTrouble(ctx context.Context, p *peer.Peer, console *terminal.Console) {
	var last peer.Code
	for range p.Changes(ctx) {
		status := p.Status()
		switch status.Trouble {
		case last:
		case "":
			console.Notef("the trouble is over")
		case peer.CodeRemoved, peer.CodeNoKey: // the command ends with it
		default:
			console.Notef("trouble: %s", status.Detail)
		}
		last = status.Trouble
	}
}
