package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/dot"
	"example.com/pathcast/peer"
)

func newAutomatonCommand() *cobra.Command {
	var flags networkFlags
	cmd := &cobra.Command{
		Use:     "automaton",
		Short:   "Print the network's automaton as Graphviz DOT, each state with its holder",
		Example: "  pathcast automaton | dot -Tsvg > automaton.svg",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			console := newConsole(cmd)
			return flags.visit(cmd.Context(), console, func(p *peer.Peer) error {
				ctx, cancel := context.WithTimeout(cmd.Context(), flags.timeout)
				defer cancel()
				survey, err := p.Survey(ctx)
				if err != nil {
					return err
				}
				_, err = io.WriteString(console, dot.Automaton(survey, flags.lookAhead()))
				return err
			})
		},
	}
	flags.register(cmd)
	return cmd
}
