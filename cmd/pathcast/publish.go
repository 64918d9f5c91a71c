package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/queryfile"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

func newPublishCommand() *cobra.Command {
	var (
		flags      publishFlags
		stdinName  string
		allowEmpty bool
	)
	cmd := &cobra.Command{
		Use:   "publish FILE|DIR...",
		Short: "Publish XML or JSON documents, in order, and wait for their receipts",
		Long: `Publish XML or JSON documents, in order, and wait for their receipts.

A folder stands for the XML files in and below it, and - for standard input.
A bad file is reported and the rest are still published.`,
		Example: `  pathcast publish alert.xml
  pathcast publish --each /rss/channel/item feed.xml
  make-report | pathcast publish --name report.xml -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("there is nothing to publish: give a file, a folder, or - for standard input")
			}
			if cmd.Flags().Changed("name") && !slices.Contains(paths, "-") {
				return errors.New("--name is for standard input, which - stands for; a file is published under its own name")
			}
			if allowEmpty && flags.each == "" {
				return errors.New("--allow-empty is for --each")
			}
			if flags.facts.Key != "" && flags.each != "" {
				return errors.New("with --key each element would replace the one before; leave out --key or --each")
			}
			flags.role.NotAlone = !flags.alone
			console := newConsole(cmd)
			stay, err := flags.beginStay(console, (*state.Network).ForPublish)
			if err != nil {
				return err
			}
			defer stay.end()
			failed, err := flags.withPublisher(cmd.Context(), console, func(p *peer.Peer, pub *publisher.Publisher, each *xpath.Query) error {
				files := publisher.Files{Publisher: pub, Each: each, AllowEmpty: allowEmpty, Stdin: cmd.InOrStdin(), StdinName: stdinName, Console: console}
				for _, path := range paths {
					if err := files.Publish(cmd.Context(), path); err != nil {
						return err
					}
				}
				if pub.Close(); stay != nil && !pub.Stalled() && cmd.Context().Err() == nil {
					stay.finishAll(cmd.Context())
				}
				return nil
			})
			if err == nil && failed {
				return exitStatus(2)
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.facts.Key, "key", "", "replace your earlier documents that have this `KEY`")
	cmd.Flags().StringVar(&flags.facts.Expires, "expires", "", "when it is no longer in force: a `TIME`, or in how long, such as 2h")
	cmd.Flags().StringVar(&stdinName, "name", "", "the `NAME` of the document on standard input (default stdin.xml, or stdin.json)")
	cmd.Flags().BoolVar(&allowEmpty, "allow-empty", false, "let a file pass in which --each selects nothing")
	return cmd
}

// publishFlags are shared by publish and watch.
type publishFlags struct {
	networkFlags
	mode, each  string
	bindings    []string
	alone, json bool
	noData      bool
	facts       publisher.Facts
	stay        *stay // nil with --data or --no-data
}

func (f *publishFlags) register(cmd *cobra.Command) {
	f.networkFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.mode, "mode", "recursive", "who sends the automaton's next steps: recursive (their holders) or iterative (the publisher)")
	flags.StringVar(&f.each, "each", "", "publish every element that `XPATH` selects as a document of its own")
	flags.StringArrayVar(&f.bindings, "ns", nil, "bind `PREFIX=URI` for --each; may be repeated")
	flags.StringVar(&f.facts.Keep, "keep", "", "how long the network keeps it, as a `DURATION`; with 0 only absent subscribers can still get it (default 7d)")
	flags.StringArrayVar(&f.facts.Meta, "meta", nil, "sign `NAME=VALUE` with it, for meta() in queries; source says where it is from; may be repeated")
	flags.Lookup("data").Usage += " (default: a folder in the user's state directory)"
	flags.BoolVar(&f.noData, "no-data", false, "keep nothing between runs")
	flags.BoolVar(&f.alone, "alone", false, "publish even if the network has no other member")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
}

// withPublisher runs work, prints what becomes of the documents that it
// publishes, and tells whether any got no receipt.
func (f *publishFlags) withPublisher(ctx context.Context, console *terminal.Console, work func(*peer.Peer, *publisher.Publisher, *xpath.Query) error) (failed bool, err error) {
	if f.mode != "recursive" && f.mode != "iterative" {
		return false, fmt.Errorf("--mode is recursive or iterative, not %q", f.mode)
	}
	each, err := f.compileEach()
	if err != nil {
		return false, err
	}
	facts, err := f.facts.Parse("--")
	if err != nil {
		return false, err
	}
	f.role.Guest = true
	var outputErr error
	show := func(name string, receipt peer.Receipt, err error) {
		failed = failed || err != nil
		if outputErr == nil {
			outputErr = f.printOutcome(console, name, receipt, err)
		}
	}
	err = f.withPeer(ctx, console, func(p *peer.Peer) error {
		if f.stay != nil {
			if err := f.stay.sit(f.stay.seat, p); err != nil {
				return err
			}
			f.stay.peer = p
		}
		pub := publisher.Start(ctx, p, publisher.Config{
			Timeout: f.timeout, Alone: f.alone, NotAlone: f.role.NotAlone, Stored: f.data != "",
			Iterative: f.mode == "iterative", Report: show, OnlyOwn: f.stay != nil, Facts: facts,
		})
		defer pub.Close()
		return work(p, pub, each)
	})
	if e, ok := errors.AsType[*peer.Error](err); ok && e.Code == peer.CodeStorage && f.stay != nil {
		err = unusableState(err)
	} else if err == nil {
		err = outputErr
	}
	return failed, err
}

// compileEach returns nil without --each.
func (f *publishFlags) compileEach() (*xpath.Query, error) {
	if f.each == "" {
		return nil, nil
	}
	each, err := (&queryfile.Flags{Bindings: f.bindings}).Compile(f.each)
	if err != nil {
		return nil, fmt.Errorf("--each: %w", err)
	}
	return each, nil
}

func (f *publishFlags) printOutcome(console *terminal.Console, name string, receipt peer.Receipt, failure error) (err error) {
	switch {
	case failure != nil && f.json:
		err = report.WriteJSON(console, report.NewFailure(name, failure))
	case failure != nil:
		console.Notef("%s: %v", name, failure)
	case f.json:
		err = report.WriteJSON(console, receipt)
	default:
		_, err = fmt.Fprintln(console, report.Outcome(receipt))
	}
	return err
}
