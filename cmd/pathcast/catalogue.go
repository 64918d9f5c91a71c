package main

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/peer"
)

func newCatalogueCommand() *cobra.Command {
	var (
		flags networkFlags
		json  bool
	)
	cmd := &cobra.Command{
		Use:   "catalogue",
		Short: "List what is published: sources, authors and root elements",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			console := newConsole(cmd)
			return flags.visit(cmd.Context(), console, func(p *peer.Peer) error {
				ctx, cancel := context.WithTimeout(cmd.Context(), flags.timeout)
				defer cancel()
				catalogue, err := p.Catalogue(ctx)
				switch {
				case err != nil:
					return err
				case catalogue.Partial:
					defer console.Notef("part of the history could not be asked, since those who have it are away")
				case len(catalogue.Kinds) == 0:
					console.Notef("nothing is kept in this network")
				}
				return report.WriteCatalogue(console, catalogue.Kinds, json)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON object a line")
	return cmd
}
