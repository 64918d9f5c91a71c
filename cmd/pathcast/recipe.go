package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/codec/recipe"
	"example.com/pathcast/internal/command/terminal"
)

func newRecipeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recipe words TEXT | county COUNTY | place LAT,LON | failures [NAME]",
		Short: "Write a query from words, a county, a place or a test's name",
		Long: `Print a query on one line. For a county, standard error says which one was understood.

  words     Feed items and alerts with any of these words or phrases, and none that has a minus.
  county    Real severe alerts for a county of the United States, given by name, by SAME, FIPS
            or UGC code, or by a point. A point adds the alerts that have only a polygon.
  place     Real alerts, and GeoRSS items, whose area holds a point anywhere on earth.
  failures  Failed JUnit tests and suites, or those that have NAME in their name or class.`,
		Example: `  pathcast subscribe "$(pathcast recipe words 'AI, "heat pump", -sponsored')"
  pathcast recipe county "San Diego, CA"
  pathcast recipe place -33.87,151.21`,
		// A southern latitude and an unwanted word both start with a minus.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			var text []string
			for _, arg := range args {
				switch {
				case arg == "-h" || arg == "--help":
					return cmd.Help()
				case arg == "--":
				case strings.HasPrefix(arg, "--"):
					return fmt.Errorf("recipe takes no flags, and so not %s", arg)
				default:
					text = append(text, arg)
				}
			}
			if len(text) == 0 {
				return fmt.Errorf("name a recipe: pathcast %s", cmd.Use)
			}
			r, err := recipe.Write(text[0], strings.Join(text[1:], " "), recipe.Counties)
			if err != nil {
				return err
			}
			if text[0] == "county" { // five digits may be a ZIP code that is also some other county's code
				fmt.Fprintln(cmd.ErrOrStderr(), terminal.Text(r.Label))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), r.XPath)
			return err
		},
	}
}
