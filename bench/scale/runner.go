package main

import (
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

	"example.com/pathcast/peer/sim"
)

// A workload is the arguments that name queries and documents.
type workload []string

// A setting is one run of the simulator.
type setting struct {
	peers, lookAhead int
	mode             string
	extra            string // flags
	nitf             bool   // instead of the corpus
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
	binary       string
	corpus, nitf workload
	done         map[setting]measurement
	err          error
}

func newRunner(shared, scratch string) (*runner, error) {
	r := &runner{binary: filepath.Join(scratch, "pathcast"), done: map[setting]measurement{}}
	build := exec.Command("go", "build", "-o", r.binary, "./cmd/pathcast")
	build.Dir, build.Stderr = "..", os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building pathcast: %w", err)
	}
	predicates := filepath.Join(scratch, "predicates.txt")
	r.corpus = workload{"--queries", filepath.Join(shared, "corpus", "queries.txt"), filepath.Join(shared, "corpus", "docs")}
	r.nitf = workload{"--queries", predicates, filepath.Join(shared, "nitf-bench", "docs")}
	return r, gunzip(filepath.Join(shared, "nitf-bench", "predicates.txt.gz"), predicates)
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
	work := r.corpus
	if s.nitf {
		work = r.nitf
	}
	cmd := exec.Command(r.binary, append(strings.Fields(flags), work...)...)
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
