package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"example.com/pathcast/internal/command/folder"
	"example.com/pathcast/internal/command/queryfile"
	"example.com/pathcast/internal/command/terminal"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/peer/sim"
)

type simFlags struct {
	sim.Config
	queries   queryfile.Flags
	mode      string
	json, log bool
}

func newSimCommand() *cobra.Command {
	var f simFlags
	cmd := &cobra.Command{
		Use:   "sim --queries FILE DOCUMENT...",
		Short: "Put many peers on a simulated network, and check what they deliver",
		Long: `Put many peers on a simulated network, and check what they deliver.

Query i goes to peer i mod N. Each document is published --rounds times from a random
peer, evenly over --duration of simulated time. A folder stands for the XML files in and
below it. The same arguments always print the same result. The exit status is 1 if the
promise was broken.`,
		Example: `  pathcast sim --peers 200 --queries examples/queries.txt examples/*.xml
  pathcast sim --session 10m --duration 30m --json --queries queries.txt documents`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.queries.Register(flags)
	flags.IntVar(&f.Peers, "peers", 1000, "the size of the network")
	flags.IntVar(&f.Keepers, "keepers", 0, "how many of the peers are keepers")
	flags.Uint64Var(&f.Seed, "seed", 1, "chooses ids, delays, publishers and faults")
	flags.StringVar(&f.mode, "mode", "recursive", "who sends the automaton's next steps: recursive (their holders) or iterative (the publisher)")
	flags.StringVar((*string)(&f.Geometry), "geometry", string(sim.Pastry), "the overlay's long links: pastry or chord")
	flags.IntVar(&f.LookAhead, "lookahead", 2, "the depth `L` of the automaton's fragments")
	flags.IntVar(&f.Rounds, "rounds", 1, "how often each document is published")
	durationFlag(flags, &f.Duration, "duration", time.Minute, "the simulated time over which they are published")
	durationFlag(flags, &f.Session, "session", 0, "the median time before a peer crashes, to return after about 1m with its storage")
	flags.Float64Var(&f.Crash, "crash", 0, "the `SHARE` of the peers that dies at once, for good, amid the publishes")
	flags.Float64Var(&f.Presence, "presence", 0, "the `SHARE` of the time for which each peer is there, in visits of about --session or 1m")
	flags.IntVar(&f.Days, "days", 0, "so many days pass during --duration, in leaps of all clocks")
	flags.IntVar(&f.Bandwidth, "bandwidth", 0, "the `BYTES` that each peer can send in a second; 0 for no limit")
	flags.BoolVar(&f.Faults, "faults", false, "mix in broken links, restarts, freezes, partitions, full disks, skewed clocks and more")
	flags.BoolVar(&f.log, "log", false, "print every fault, publish, receipt and notification on standard error")
	flags.IntSliceVar(&f.Trace, "trace", nil, "also log the messages of this `PEER`, numbered from 0; may be repeated")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	return cmd
}

func (f *simFlags) run(cmd *cobra.Command, paths []string) error {
	if f.mode != "recursive" && f.mode != "iterative" {
		return fmt.Errorf("--mode is recursive or iterative, not %q", f.mode)
	}
	f.Iterative = f.mode == "iterative"
	if err := f.loadQueries(cmd.InOrStdin()); err != nil {
		return err
	}
	console := terminal.NewConsole(cmd.OutOrStdout(), cmd.ErrOrStderr())
	problems := f.loadDocuments(paths, cmd.InOrStdin())
	for _, problem := range problems {
		console.Notef("%v", problem)
	}
	if len(f.Documents) == 0 {
		return errors.New("there is no document to publish; name XML files or a folder")
	}

	if f.log || len(f.Trace) > 0 {
		f.Log = noteWriter{console}
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // by default, collecting takes a sixth of a large run's processor time
	}
	result, err := sim.Run(cmd.Context(), f.Config)
	if err != nil {
		return err
	}
	if err := reportSim(console, result, f.json); err != nil || len(problems) == 0 {
		return err
	}
	return exitStatus(2)
}

func (f *simFlags) loadQueries(stdin io.Reader) error {
	queries, err := f.queries.Load(stdin, nil)
	if err != nil {
		return err
	}
	if len(queries) == 0 {
		return errors.New("there is no query; name a file of them with --queries")
	}
	for _, query := range queries {
		f.Queries = append(f.Queries, query.String())
	}
	if f.Variables, err = f.queries.Variables(); err != nil {
		return err
	}
	f.Namespaces, err = queryfile.SharedNamespaces(queries)
	return err
}

// loadDocuments keeps the documents that can be published, and says why not the others.
func (f *simFlags) loadDocuments(paths []string, stdin io.Reader) (problems []error) {
	load := func(path string) {
		data, err := readDocument(path, stdin)
		if err == nil {
			_, err = xmldoc.Parse(data)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", path, err))
			return
		}
		f.Documents = append(f.Documents, sim.Document{Name: filepath.Base(path), Data: data})
	}
	for _, path := range paths {
		entries, err := folder.List(path)
		if err != nil {
			load(path) // not a folder
		}
		for _, entry := range entries {
			if folder.MeantAsXML(entry.Path) {
				load(entry.Path)
			}
		}
	}
	return problems
}

// readDocument stops where the parser is sure to refuse for size.
func readDocument(path string, input io.Reader) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, cmp.Or(errors.Unwrap(err), err) // the caller names the path
		}
		defer file.Close()
		input = file
	}
	return io.ReadAll(io.LimitReader(input, xmldoc.MaxSize+1))
}

// A noteWriter prints a log, whose names and queries may hold control codes.
type noteWriter struct{ console *terminal.Console }

func (w noteWriter) Write(line []byte) (int, error) {
	w.console.Notef("%s", bytes.TrimSuffix(line, []byte("\n")))
	return len(line), nil
}
