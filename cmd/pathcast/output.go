package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/pathcast/internal/command/queryfile"
	"example.com/pathcast/internal/command/sink"
	"example.com/pathcast/internal/command/state"
	"example.com/pathcast/internal/command/subscriber"
	"example.com/pathcast/internal/command/template"
	"example.com/pathcast/internal/command/terminal"
)

// outputFlags say what becomes of the documents that subscribe and search get.
type outputFlags struct {
	out, command, text string
	post, postAs       string
	headers            []string
	retries            int
	json               bool
}

func (f *outputFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.out, "out", "", "save each document in `DIR`, never over another file")
	flags.StringVar(&f.command, "exec", "", "run `COMMAND`, without a shell, with each document on its standard input")
	flags.StringVar(&f.text, "text", "", "print or post a `TEMPLATE` such as '{title}: {failure/@message}', with fields and XPath in braces")
	flags.StringVar(&f.post, "post", "", "send each on to `URL`, such as a webhook of Slack or Discord, or a topic of ntfy")
	flags.StringVar(&f.postAs, "post-as", "", "the `SHAPE` of a post: slack, discord, ntfy or json (default: by the URL's host, else json)")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each post; may be repeated")
	flags.IntVar(&f.retries, "retries", 0, "set a document aside when --exec or --post has failed `N` more times (default: never)")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
}

func (f *outputFlags) check(cmd *cobra.Command) error {
	switch {
	case f.post == "" && (f.postAs != "" || len(f.headers) > 0):
		return errors.New("--post-as and --header are for --post")
	case f.retries < 0 || cmd.Flags().Changed("retries") && f.post+f.command == "":
		return errors.New("--retries is a number from 0, for --exec or --post")
	case f.json && f.text != "" && f.post == "":
		return errors.New("give --text or --json, and not both")
	}
	return nil
}

func (f *outputFlags) newReceiver(cmd *cobra.Command, network networkFlags, queries queryfile.Flags) (r *subscriber.Receiver, err error) {
	if err := f.check(cmd); err != nil {
		return nil, err
	}
	r = &subscriber.Receiver{Console: newConsole(cmd), JSON: f.json, Retries: -1}
	if cmd.Flags().Changed("retries") {
		r.Retries = f.retries
	}
	if r.Aside = network.data; r.Aside == "" {
		r.Aside, _ = state.Root() // with no home, it is here
	}
	r.Aside = filepath.Join(r.Aside, "set-aside")
	if f.text != "" {
		if r.Template, err = template.Parse(f.text, queries.Compile); err != nil {
			return nil, fmt.Errorf("--text: %w", err)
		}
	}
	if f.post != "" {
		header, err := parseHeaders(f.headers)
		if err == nil {
			r.Webhook, err = sink.NewWebhook(f.post, f.postAs, header, network.timeout)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.command != "" {
		output := cmd.OutOrStdout()
		if f.json {
			output = cmd.ErrOrStderr()
		}
		if r.Program, err = sink.NewProgram(f.command, output, cmd.ErrOrStderr()); err != nil {
			return nil, fmt.Errorf("--exec: %w", err)
		}
	}
	if f.out != "" {
		if r.Folder, err = sink.NewFolder(f.out); err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
	}
	return r, nil
}

// orSetAside makes a failure of a run that has ended well but for the documents that it has set aside.
func orSetAside(err error, r *subscriber.Receiver) error {
	if err == nil && r.SetAside > 0 {
		return fmt.Errorf("%s set aside in %s", terminal.Count(r.SetAside, "document"), r.Aside)
	}
	return err
}
