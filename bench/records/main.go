// Command records measures what joining and returning cost when very many records
// are held, and writes that table of docs/performance/network.md. The scenes need
// the core's insides, so they are a Go benchmark there, which this runs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"example.com/pathcast/bench/internal/figures"
)

var page = flag.String("page", "../docs/performance/network.md", "the page to update; empty only prints")

var result = regexp.MustCompile(`(?m)^BenchmarkRecords/(\d+)/(\S+?)(?:-\d+)?\s.*\s(\S+) kB\s+(\S+) s$`)

func main() {
	flag.Parse()
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "records:", err)
		os.Exit(1)
	}
}

func measure() error {
	test := exec.CommandContext(context.Background(), "go", "test", "-run", "^$", "-bench", "Records", "-benchtime", "1x", "./peer/internal/core")
	test.Dir = ".."
	output, err := test.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w:\n%s", err, output)
	}
	table := figures.Table{{"records", "event", "sent (kB)", "CPU time (s)"}}
	for _, row := range result.FindAllStringSubmatch(string(output), -1) {
		table.Add(row[1], strings.ReplaceAll(row[2], "_", " "), row[3], row[4])
	}
	if len(table) == 1 {
		return errors.New("the benchmark gave no result")
	}
	return table.Put(*page, "records")
}
