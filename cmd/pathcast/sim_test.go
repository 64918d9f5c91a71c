package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// simulate runs sim on three peers, with three queries and a folder of two documents.
func simulate(t *testing.T, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"queries.txt":    "# one for each peer\n/a\n\n//x:b\n/c\n",
		"docs/plain.xml": "<a/>",
		"docs/both.xml":  `<a><b xmlns="urn:x"/></a>`,
		"docs/notes.txt": "not a document",
		"broken.xml":     "<a>\n</b>",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var results, notes bytes.Buffer
	root := newRootCommand()
	root.SetOut(&results)
	root.SetErr(&notes)
	root.SetArgs(append([]string{"sim", "--peers", "3", "--queries", "queries.txt", "--ns", "x=urn:x"}, args...))
	err = root.ExecuteContext(t.Context())
	return results.String(), notes.String(), err
}

func TestSimPrintsTheDocumentedFields(t *testing.T) {
	stdout, stderr, err := simulate(t, "--json", "--rounds", "2", "docs")
	if err != nil || stderr != "" || strings.Count(stdout, "\n") != 1 {
		t.Fatalf("got %q, %q, %v", stdout, stderr, err)
	}
	var result map[string]any
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]float64{
		"expected": 6, "missed": 0, "duplicates": 0, "unwanted": 0, "out_of_order": 0, "unfinished": 0, "max_links": 2,
	} {
		if result[field] != want {
			t.Errorf("%s is %v, want %v", field, result[field], want)
		}
	}
	latency, _ := result["latency_ms"].(map[string]any)
	result["p50"], result["p99"] = latency["p50"], latency["p99"]
	for _, field := range []string{"mean_hops", "p50", "p99", "bytes", "floor_bytes", "busiest_share", "upkeep_bytes_per_peer_second"} {
		if value, _ := result[field].(float64); value <= 0 {
			t.Errorf("%s is %v, want a figure", field, result[field])
		}
	}
	if again, log, _ := simulate(t, "--json", "--rounds", "2", "--trace", "1", "docs"); again != stdout || !strings.Contains(log, "Beat{") {
		t.Errorf("with a trace it printed %s and %.500s", again, log)
	}
}

func TestSimReportsABadFileAndRunsTheRest(t *testing.T) {
	stdout, stderr, err := simulate(t, "broken.xml", "absent.xml", "docs/plain.xml")
	if !errors.Is(err, exitStatus(2)) || !strings.Contains(stdout, "1 expected, 0 late, 0 missed") ||
		!strings.Contains(stderr, "broken.xml: line 2") || !strings.Contains(stderr, "absent.xml: ") {
		t.Errorf("got %q, %q, %v", stdout, stderr, err)
	}
}

// No peer can send its share of this document before the run ends.
func TestSimExitsWithOneOnABrokenPromise(t *testing.T) {
	large := filepath.Join(t.TempDir(), "large.xml")
	data := []byte("<a>")
	for random := rand.New(rand.NewPCG(1, 2)); len(data) < 4<<20; {
		data = strconv.AppendUint(data, random.Uint64(), 36)
	}
	if err := os.WriteFile(large, append(data, "</a>"...), 0o600); err != nil {
		t.Fatal(err)
	}
	everybody := filepath.Join(t.TempDir(), "queries.txt") // so that it is not only the publisher's own
	if err := os.WriteFile(everybody, []byte("/a\n/a\n/a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, err := simulate(t, "--bandwidth", "5000", "--queries", everybody, "--duration", "1s", large)
	if !errors.Is(err, exitStatus(1)) || !strings.Contains(stdout, "promise        broken") || !strings.Contains(stderr, "missed large.xml") {
		t.Errorf("got %q, %q, %v", stdout, stderr, err)
	}
}

func TestSimNamesABadFlag(t *testing.T) {
	for args, want := range map[string]string{
		"":                       "no document",
		"docs --mode lazy":       "--mode",
		"docs --geometry torus":  "pastry or chord",
		"docs --crash 30":        "share",
		"docs --queries=":        "--queries",
		"docs --lookahead 70000": "look-ahead",
	} {
		if _, _, err := simulate(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that names %s", args, err, want)
		}
	}
}
