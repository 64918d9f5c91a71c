// Command reading measures the XML reader on the corpus: natively beside encoding/xml, and in
// Chromium beside DOMParser. docs/performance/matching.md explains the figures.
package main

import (
	"bytes"
	_ "embed"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"example.com/pathcast/bench/internal/cputime"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

//go:embed race.js
var race string

type document struct {
	Bytes []byte
	Text  string
}

func main() {
	browsertest.Program("Reading", func(t *testing.T) {
		var corpus []document
		for _, answer := range shareddata.Answers(t, "expected.jsonl") {
			data := shareddata.Read(t, "corpus", answer.Document)
			text, err := xmldoc.Text(data)
			if err != nil {
				t.Fatal(err)
			}
			corpus = append(corpus, document{data, text})
		}
		natively(t, corpus)
		inChromium(t, corpus)
	})
}

func report(where string, corpus []document, ours float64, peer string, theirs float64, target int) {
	megabytes := 0.0
	for _, d := range corpus {
		megabytes += float64(len(d.Bytes)) / 1e6
	}
	fmt.Printf("%s, %d documents of %.2f MB: xmldoc %.1f MB/s, %s %.1f MB/s: %.1f× (target: %d×)\n",
		where, len(corpus), megabytes, megabytes/ours, peer, megabytes/theirs, theirs/ours, target)
}

func tokenLoop(data []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func natively(t *testing.T, corpus []document) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	// encoding/xml refuses UTF-16 and internal entities, so both go without those documents.
	corpus = slices.DeleteFunc(slices.Clone(corpus), func(d document) bool { return tokenLoop(d.Bytes) != nil })
	seconds := func(read func([]byte) error) float64 {
		return cputime.Mean(func() {
			for _, d := range corpus {
				if err := read(d.Bytes); err != nil {
					t.Fatal(err)
				}
			}
		}).Seconds()
	}
	ours := seconds(func(data []byte) error {
		_, err := xmldoc.Parse(data)
		return err
	})
	report("natively", corpus, ours, "encoding/xml", seconds(tokenLoop), 5)
}

func inChromium(t *testing.T, corpus []document) {
	site := t.TempDir()
	goCommand(t, "build", "-o", filepath.Join(site, "reader.wasm"), "example.com/pathcast/bench/reading/wasm")
	glue, err := os.ReadFile(filepath.Join(goCommand(t, "env", "GOROOT"), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		t.Fatal(err)
	}
	page := fmt.Appendf(nil, "<!doctype html><meta charset=utf-8><script>%s</script><script>%s</script>", glue, race)
	if err := os.WriteFile(filepath.Join(site, "index.html"), page, 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	t.Cleanup(server.Close)

	tab := browsertest.Launch(t).Open(server.URL)
	times := browsertest.Eval[struct{ Reader, DOMParser []float64 }](tab, "race", corpus)
	medianSeconds := func(milliseconds []float64) float64 {
		return slices.Sorted(slices.Values(milliseconds))[len(milliseconds)/2] / 1000
	}
	report("in Chromium", corpus, medianSeconds(times.Reader), "DOMParser", medianSeconds(times.DOMParser), 2)
}

func goCommand(t *testing.T, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}
