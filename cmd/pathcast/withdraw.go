package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

func newWithdrawCommand() *cobra.Command {
	var (
		flags = publishFlags{mode: "recursive"}
		key   string
	)
	cmd := &cobra.Command{
		Use:   "withdraw ID | withdraw --key KEY",
		Short: "End one of your documents, and have its holders drop it",
		Long: `End one of your documents, by the id in its receipt or by its key.

All who got it are told, and its holders drop it. What was read cannot be taken
back. Give the --data with which it was published, if any.`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if len(ids) > 1 || (len(ids) == 1) == (key != "") {
				return errors.New("give one id, as publish --json and search --json print them, or --key")
			}
			flags.role.NotAlone = !flags.alone
			console := newConsole(cmd)
			stay, err := flags.beginStay(console, (*state.Network).ForPublish)
			if err != nil {
				return err
			}
			defer stay.end()
			_, err = flags.withPublisher(cmd.Context(), console, func(p *peer.Peer, pub *publisher.Publisher, _ *xpath.Query) error {
				if err := pub.Join(cmd.Context()); err != nil {
					return err
				}
				ctx, cancel := context.WithTimeout(cmd.Context(), flags.timeout)
				defer cancel()
				withdraw, name := p.WithdrawKey, key
				if key == "" {
					withdraw, name = p.Withdraw, ids[0]
				}
				receipt, err := withdraw(ctx, name)
				if err != nil {
					return err
				} else if flags.json {
					return report.WriteJSON(console, receipt)
				}
				_, err = fmt.Fprintln(console, report.Withdrawal(name, receipt))
				return err
			})
			return err
		},
	}
	flags.networkFlags.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", "withdraw all that you have published with this `KEY`")
	cmd.Flags().BoolVar(&flags.alone, "alone", false, "withdraw even if the network has no other member")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print the receipt as JSON")
	return cmd
}
