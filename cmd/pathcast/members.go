package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/publisher"
	"example.com/pathcast/internal/command/report"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// An errand is a short piece of work in a group.
type errand struct {
	*peer.Peer
	*terminal.Console
	args []string
}

// newErrandCommand keeps what it has done in the state directory, from where later runs pass it on too.
func newErrandCommand(cmd *cobra.Command, work func(context.Context, errand) error) *cobra.Command {
	flags := publishFlags{mode: "recursive"}
	flags.networkFlags.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		console := newConsole(cmd)
		stay, err := flags.beginStay(console, (*state.Network).ForPublish)
		if err != nil {
			return err
		}
		defer stay.end()
		_, err = flags.withPublisher(cmd.Context(), console, func(p *peer.Peer, _ *publisher.Publisher, _ *xpath.Query) error {
			if err := flags.waitConnected(cmd.Context(), p); err != nil {
				return err
			} else if p.Members() == nil {
				return errors.New("this network is not a group: --network must be a personal link, as `pathcast host` prints one")
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), flags.timeout)
			defer cancel()
			return work(ctx, errand{p, console, args})
		})
		return err
	}
	return cmd
}

// inCompany makes a change only where another member will have it. One that nobody has heard of would change nothing.
func (e errand) inCompany(change func() error) error {
	const when = "when the host runs, or a member has the page open"
	if e.Status().Alone {
		return errors.New("no other member is there to hear of it: try again " + when)
	}
	err := change()
	if status := e.Status(); err != nil || status.Links > 0 || !status.Alone && status.State != peer.Offline {
		return err
	}
	return errors.New("no other member has heard of it: check with `pathcast members` " + when)
}

func newInviteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "invite NAME",
		Short: "Print a personal link to a group",
		Long: `Print a personal link to a group. --network is an admin's link.

For a name that is a member's, the new link takes the place of the old one. That
person keeps their role, subscriptions and inbox.`,
		Args: cobra.ExactArgs(1),
	}
	role := cmd.Flags().String("role", "", "reader, publisher or admin (default reader, or the `ROLE` that they have)")
	return newErrandCommand(cmd, func(ctx context.Context, e errand) error {
		before := len(e.Members())
		link, err := e.Invite(ctx, e.args[0], peer.Role(*role))
		if err != nil {
			return err
		}
		if len(e.Members()) == before {
			e.Notef("%s is a member already: the earlier link no longer works", e.args[0])
		}
		noteIfAlone(e.Peer, e.Console)
		_, err = fmt.Fprintln(e.Console, link)
		e.NoteCode(link)
		return err
	})
}

func newRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Put a member out of a group", Args: cobra.ExactArgs(1)}
	return newErrandCommand(cmd, func(ctx context.Context, e errand) error {
		err := e.inCompany(func() error { return e.Remove(ctx, e.args[0]) })
		if err == nil {
			e.Notef("%s is removed. What they have already got cannot be taken back.", e.args[0])
		}
		return err
	})
}

func newRoleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "role NAME reader|publisher|admin", Short: "Change the role of a group's member", Args: cobra.ExactArgs(2)}
	return newErrandCommand(cmd, func(ctx context.Context, e errand) error {
		return e.inCompany(func() error { return e.SetRole(ctx, e.args[0], peer.Role(e.args[1])) })
	})
}

func newMembersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "members", Short: "List the people in a group", Args: cobra.NoArgs}
	json := cmd.Flags().Bool("json", false, "print one JSON object a line")
	return newErrandCommand(cmd, func(_ context.Context, e errand) (err error) {
		noteIfAlone(e.Peer, e.Console)
		table := tabwriter.NewWriter(e.Console, 0, 0, 2, ' ', 0)
		for _, m := range e.Members() {
			switch {
			case m.Role == peer.Host:
			case *json:
				err = errors.Join(err, report.WriteJSON(e.Console, m))
			case m.Owner:
				fmt.Fprintf(table, "%s\t%s, and the owner\n", terminal.Line(m.Name), m.Role)
			default:
				fmt.Fprintf(table, "%s\t%s\n", terminal.Line(m.Name), m.Role)
			}
		}
		return errors.Join(err, table.Flush())
	})
}

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token [NAME]",
		Short: "Make, list or revoke your tokens for a host's routes under /api/",
		Long: `Make a token with a name, or with no name list yours. A token has your role
for as long as you have it, and is shown only once.`,
		Example: `  curl -H "Authorization: Bearer $(pathcast token nightly)" --data-binary @report.xml https://example.org/api/publish
  pathcast token --revoke nightly`,
		Args: cobra.MaximumNArgs(1),
	}
	revoke := cmd.Flags().Bool("revoke", false, "end the token with that name")
	readOnly := cmd.Flags().Bool("read-only", false, "it has a reader's role, and may stand in an address as token=TOKEN")
	cmd.MarkFlagsMutuallyExclusive("revoke", "read-only")
	return newErrandCommand(cmd, func(ctx context.Context, e errand) error {
		return e.inCompany(func() error {
			switch {
			case len(e.args) == 0 && (*revoke || *readOnly):
				return errors.New("name the token")
			case *revoke:
				return e.RevokeToken(ctx, e.args[0])
			case len(e.args) == 1:
				token, err := e.NewToken(ctx, e.args[0], *readOnly)
				if err == nil {
					_, err = fmt.Fprintln(e.Console, token)
				}
				return err
			}
			tokens, err := e.Tokens(ctx)
			for _, token := range tokens {
				_, failure := fmt.Fprintf(e.Console, "%s  %s\n", token.Made.Format(time.RFC3339), terminal.Line(token.Name))
				err = errors.Join(err, failure)
			}
			return err
		})
	})
}
