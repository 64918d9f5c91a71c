// Command pathcast serves the Pathcast page, and joins its network from a terminal.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/terminal"
)

// exitStatus ends a command that has already said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pathcast",
		Short:         "Publish/subscribe for XML, in which browser tabs are the network",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newMatchCommand(), newRecipeCommand())
	root.AddCommand(newServeCommand())
	root.AddCommand(newSimCommand())
	root.AddCommand(newSubscribeCommand(), newPublishCommand(), newWatchCommand(), newPeerCommand(), newAutomatonCommand())
	root.AddCommand(newSearchCommand(), newCatalogueCommand(), newWithdrawCommand())
	root.AddCommand(newHostCommand(), newInviteCommand(), newRemoveCommand(), newRoleCommand(), newMembersCommand(), newTokenCommand())
	return root
}

func main() {
	ctx, root := untilSignalled(), newRootCommand()
	root.SetIn(terminal.Interruptible(ctx, os.Stdin))
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pathcast:", terminal.Text(err.Error()))
		os.Exit(2)
	}
}
