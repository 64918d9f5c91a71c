package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/filter"
	"example.com/pathcast/internal/command/queryfile"
)

func newMatchCommand() *cobra.Command {
	var (
		queryFlags  queryfile.Flags
		expressions []string
		options     filter.Options
	)
	cmd := &cobra.Command{
		Use:   "match [-e XPATH]... FILE...",
		Short: "Filter XML files by XPath, with no network",
		Long: `Filter XML files by XPath, with no network. "-" is standard input.

Prints FILE:N: XPATH for each query that a file matches, where N is the query's line in
--queries; -e queries are numbered after its last line. The exit status is 0 if
something matched, 1 if nothing did, and 2 after any error.`,
		Example: `  pathcast match -e "//testcase[failure or error]" reports/*.xml
  pathcast match --queries examples/queries.txt --json examples/*.xml`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New(`name the files to match, or "-" for standard input`)
			}
			if inputs := append(slices.Clone(files), queryFlags.File); slices.Contains(inputs[slices.Index(inputs, "-")+1:], "-") {
				return errors.New(`"-" is named twice, and standard input can be read only once`)
			}
			queries, err := queryFlags.Load(cmd.InOrStdin(), expressions)
			if err != nil {
				return err
			}
			if len(queries) == 0 {
				return errors.New("there is no query; give one with -e XPATH or --queries FILE")
			}
			queryfile.Warn(cmd.ErrOrStderr(), queries)

			options.Stdin, options.Results, options.Notes = cmd.InOrStdin(), newConsole(cmd), cmd.ErrOrStderr()
			switch summary, err := filter.Run(cmd.Context(), queries, files, options); {
			case err != nil:
				return err
			case summary.Failed:
				return exitStatus(2)
			case !summary.Matched:
				return exitStatus(1)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	queryFlags.Register(flags)
	flags.StringArrayVarP(&expressions, "expression", "e", nil, "an `XPATH` to match; may be repeated")
	flags.BoolVar(&options.JSON, "json", false, "print one JSON object for each file")
	flags.BoolVar(&options.Explain, "explain", false, "say where each query that does not match comes to nothing")
	return cmd
}
