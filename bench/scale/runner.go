package main

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"example.com/pathcast/internal/codec/recipe"
	"example.com/pathcast/peer/sim"
)

// A workload is the arguments that name queries and documents.
type workload []string

// A setting is one run of the simulator.
type setting struct {
	peers, lookAhead int
	mode             string
	extra            string // flags
	work             string // a key of the runner's workloads; empty for the corpus
}

// A measurement is what the simulator printed, and what the run itself cost.
type measurement struct {
	sim.Result
	cpu       time.Duration
	peakBytes int64
}

func (m measurement) overFloor() float64 { return float64(m.Bytes) / float64(m.FloorBytes) }

// A runner runs each setting once, as a process of its own so that its memory
// can be told from the others'. After an error it runs nothing more.
type runner struct {
	binary    string
	workloads map[string]workload
	done      map[setting]measurement
	err       error
}

func newRunner(shared, scratch string) (*runner, error) {
	r := &runner{binary: filepath.Join(scratch, "pathcast"), done: map[setting]measurement{}}
	build := exec.Command("go", "build", "-o", r.binary, "./cmd/pathcast")
	build.Dir, build.Stderr = "..", os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building pathcast: %w", err)
	}
	predicates := filepath.Join(scratch, "predicates.txt")
	r.workloads = map[string]workload{
		"":     {"--queries", filepath.Join(shared, "corpus", "queries.txt"), filepath.Join(shared, "corpus", "docs")},
		"nitf": {"--queries", predicates, filepath.Join(shared, "nitf-bench", "docs")},
	}
	err := gunzip(filepath.Join(shared, "nitf-bench", "predicates.txt.gz"), predicates)
	for _, count := range []int{fewKeywords, allKeywords} {
		file := filepath.Join(scratch, keywordWork(count))
		r.workloads[keywordWork(count)] = workload{"--queries", file, filepath.Join(shared, "feed-bench", "items")}
		err = cmp.Or(err, gunzip(filepath.Join(shared, "feed-bench", "keywords.txt.gz"), file), rewriteByRecipe(file, count))
	}
	return r, err
}

const fewKeywords, allKeywords = 2000, 100_000

func keywordWork(count int) string { return fmt.Sprint("keywords-", count) }

// rewriteByRecipe leaves the first few keyword queries of a file, as the words recipe writes them.
func rewriteByRecipe(file string, count int) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	queries := strings.Split(string(text), "\n")[:count]
	for i, query := range queries {
		kind, words, _ := recipe.Recognise(query)
		written, err := recipe.Write(kind, words, recipe.Counties)
		if err != nil {
			return err
		}
		queries[i] = written.XPath
	}
	return os.WriteFile(file, []byte(strings.Join(queries, "\n")), 0o600)
}

func gunzip(from, to string) error {
	packed, err := os.Open(from)
	if err != nil {
		return err
	}
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o600)
}

func (r *runner) run(s setting) measurement {
	if m, ok := r.done[s]; ok || r.err != nil {
		return m
	}
	flags := fmt.Sprintf("sim --json --seed 1 --peers %d --lookahead %d --mode %s %s", s.peers, s.lookAhead, s.mode, s.extra)
	cmd := exec.Command(r.binary, append(strings.Fields(flags), r.workloads[s.work]...)...)
	cmd.Stderr = os.Stderr
	var m measurement
	output, err := cmd.Output() // it fails if the promise is broken
	if err == nil {
		err = json.Unmarshal(output, &m.Result)
	}
	if err != nil {
		r.err = fmt.Errorf("pathcast %s: %w", flags, err)
		return m
	}
	m.cpu, m.peakBytes = cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), peakBytes(cmd.ProcessState)
	fmt.Fprintf(os.Stderr, "%s: %.0f s\n", flags, m.cpu.Seconds())
	r.done[s] = m
	return m
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
