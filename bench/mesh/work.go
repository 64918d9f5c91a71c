package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"embed"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

//go:embed page
var pageFiles embed.FS

// A work is documents, queries dealt round the tabs, and the right answers.
type work struct {
	name      string
	documents [][]byte
	queries   []string
	singles   int // documents that are first published one at a time
	rounds    int // of all the documents, in the sustained run

	url     string // of the benchmark's page
	dealt   [][]string
	matches [][][]int // by tab and document: indexes into the tab's queries
}

func corpusWork(t *testing.T, name string, every, rounds int) *work {
	w := &work{name: name, rounds: rounds}
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		w.documents = append(w.documents, shareddata.Read(t, "corpus", answer.Document))
	}
	w.singles = len(w.documents)
	for queries := range slices.Chunk(shareddata.Lines(t, "corpus", "queries.txt"), every) {
		w.queries = append(w.queries, queries[0])
	}
	return w
}

func nitfWork(t *testing.T, name string, queries int) *work {
	w := &work{name: name, singles: 20, rounds: 1}
	files, err := filepath.Glob(filepath.Join(shareddata.Path(t, "nitf-bench", "docs"), "*.xml"))
	must(t, err)
	for _, file := range files {
		document, err := os.ReadFile(file)
		must(t, err)
		w.documents = append(w.documents, document)
	}
	text, err := gzip.NewReader(bytes.NewReader(shareddata.Read(t, "nitf-bench", "predicates.txt.gz")))
	must(t, err)
	lines := bufio.NewScanner(text)
	for len(w.queries) < queries && lines.Scan() {
		w.queries = append(w.queries, lines.Text())
	}
	must(t, lines.Err())
	return w
}

func (w *work) serve(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/page/", http.FileServerFS(pageFiles))
	routes.HandleFunc("/peerjs.js", func(out http.ResponseWriter, r *http.Request) {
		http.ServeFile(out, r, "node_modules/peerjs/dist/peerjs.min.js")
	})
	routes.HandleFunc("/document/{index}", func(out http.ResponseWriter, r *http.Request) {
		index, _ := strconv.Atoi(r.PathValue("index"))
		_, _ = out.Write(w.documents[index])
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	w.url = server.URL + "/page/"
}

// deal gives out the queries, but for those that the browser's engine refuses
// or answers otherwise: both systems must owe the same notifications. It
// returns how many those are.
func (w *work) deal(t *testing.T, tabs int) (leftOut int) {
	tab := browsertest.Launch(t).Open(w.url)
	browsers := browsertest.Eval[[][]int](tab, `async (...args) => (await import("./xpath.js")).answers(...args)`, w.queries, len(w.documents))

	trees := make([]*xmldoc.Document, len(w.documents))
	for i, document := range w.documents {
		var err error
		trees[i], err = xmldoc.Parse(document)
		must(t, err)
	}
	w.dealt, w.matches = make([][]string, tabs), make([][][]int, tabs)
	for i := range tabs {
		w.dealt[i], w.matches[i] = []string{}, make([][]int, len(trees))
	}
	for i, text := range w.queries {
		matched, to := matching(t, text, trees), i%tabs
		if browsers[i] == nil || !slices.Equal(browsers[i], matched) {
			leftOut++
			continue
		}
		if slices.Contains(w.dealt[to], text) {
			continue
		}
		for _, document := range matched {
			w.matches[to][document] = append(w.matches[to][document], len(w.dealt[to]))
		}
		w.dealt[to] = append(w.dealt[to], text)
	}
	return leftOut
}

func matching(t *testing.T, text string, trees []*xmldoc.Document) (matched []int) {
	query, err := xpath.Compile(text, nil)
	must(t, err)
	for i, tree := range trees {
		matches, err := query.Match(tree)
		must(t, err)
		if matches {
			matched = append(matched, i)
		}
	}
	return matched
}

// audience returns how many tabs want a document, on average.
func (w *work) audience() float64 {
	pairs := 0
	for _, byDocument := range w.matches {
		for _, queries := range byDocument {
			pairs += min(1, len(queries))
		}
	}
	return float64(pairs) / float64(len(w.documents))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
