package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shapes"
	"example.com/pathcast/nfa/xmldoc"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A Worker is where a tab runs the engine, and it has a smaller call stack than the page.
const worker = `
importScripts("wasm_exec.js");
const go = new Go();
const ready = WebAssembly.instantiateStreaming(fetch("probe.wasm"), go.importObject).then((built) => {
  go.run(built.instance);
});
onmessage = ({ data: file }) =>
  Promise.all([fetch(file).then((response) => response.json()), ready])
    .then(([questions]) => questions.map((q) => answer(q.Document, q.Query)))
    .then(postMessage, (e) => postMessage([String(e)]));`

const page = `<!doctype html><script>
const worker = new Worker("worker.js");
const ask = (file) => new Promise((resolve) => {
  worker.onmessage = ({ data }) => resolve(data);
  worker.postMessage(file);
});
if (location.hash) {
  ask(location.hash.slice(1)).then((answers) => fetch("answers", { method: "POST", body: JSON.stringify(answers) }));
}
</script>`

type question struct {
	Document []byte
	Query    string
}

func output(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(printed))
}

// serveProbe serves the files of a folder to a page that runs the probe. The page posts its
// answers to a file that its address names.
func serveProbe(t *testing.T, site string, posted chan<- []string) (url string) {
	output(t, []string{"GOOS=js", "GOARCH=wasm"}, "go", "build", "-o", filepath.Join(site, "probe.wasm"), "./testdata/wasm")
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(site)))
	routes.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(output(t, nil, "go", "env", "GOROOT"), "lib", "wasm"))))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	routes.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, worker)
	})
	routes.HandleFunc("/answers", func(_ http.ResponseWriter, r *http.Request) {
		var answers []string
		if err := json.NewDecoder(r.Body).Decode(&answers); err != nil {
			t.Error(err)
		}
		posted <- answers
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func TestBrowsersAnswerAsNativeDoes(t *testing.T) {
	t.Parallel()
	site, posted := t.TempDir(), make(chan []string, 1)
	url := serveProbe(t, site, posted)
	tab := browsertest.Launch(t).Open(url)
	chromium := func(name string) []string { return browsertest.Eval[[]string](tab, "ask", name) }
	firefox := func(name string) []string {
		browsertest.OpenInFirefox(t, url+"#"+name)
		browsertest.Eventually(t, func() error {
			if len(posted) == 0 {
				return errors.New("no answers from Firefox")
			}
			return nil
		})
		return <-posted
	}
	// A program of its own, because the race detector slows the extremes tenfold.
	native := filepath.Join(site, "probe")
	output(t, nil, "go", "build", "-o", native, "./testdata/native")

	compare := func(browser func(string) []string, name string, questions ...question) {
		file := filepath.Join(site, name)
		encoded, err := json.Marshal(questions)
		if err := errors.Join(err, os.WriteFile(file, encoded, 0o600)); err != nil {
			t.Fatal(err)
		}
		got, want := browser(name), []string{}
		err = json.Unmarshal([]byte(output(t, nil, native, file)), &want)
		if err != nil || len(got) != len(questions) || len(want) != len(questions) {
			t.Fatalf("%s: %v\nbrowser %.200q\n native %.200q", name, err, got, want)
		}
		for i, q := range questions {
			if got[i] != want[i] {
				t.Errorf("%.80q, %.40s:\nbrowser %.200s\n native %.200s", q.Document, q.Query, got[i], want[i])
			}
		}
	}
	compare(chromium, "encodings", encodings(t)...)
	for i, q := range extremes() {
		compare(chromium, fmt.Sprint("extreme-", i), q)
	}
	compare(chromium, "phrases", phrases()...)
	compare(firefox, "phrases", phrases()...)
}

// encodings holds each high byte alone in every legacy encoding, and every character that the
// encodings of several bytes can write.
func encodings(t *testing.T) (questions []question) {
	add := func(label, text string) {
		questions = append(questions, question{fmt.Appendf(nil, "<?xml version='1.0' encoding='%s'?><a>%s</a>", label, text), "/a"})
	}
	const multibyte = "gbk gb18030 big5 euc-jp iso-2022-jp shift_jis euc-kr"
	for label := range strings.FieldsSeq(multibyte + ` ibm866 iso-8859-1 iso-8859-2 iso-8859-3 iso-8859-4 iso-8859-5 iso-8859-6
		iso-8859-7 iso-8859-8 iso-8859-8-i iso-8859-9 iso-8859-10 iso-8859-13 iso-8859-14 iso-8859-15 iso-8859-16 koi8-r koi8-u
		macintosh windows-874 windows-1250 windows-1251 windows-1252 windows-1253 windows-1254 windows-1255 windows-1256
		windows-1257 windows-1258 x-mac-cyrillic x-user-defined us-ascii`) {
		for b := range byte(0x80) {
			add(label, string([]byte{0x80 + b, ' '}))
		}
	}
	for label := range strings.FieldsSeq(multibyte) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			t.Fatal(err)
		}
		for block := rune(0x80); block < 0xFFFD; block += 0x80 {
			var text strings.Builder
			for r := block; r < min(block+0x80, 0xFFFD); r++ {
				// Editions of GB 18030 disagree on U+1E3F.
				if encoded, err := encoding.NewEncoder().String(string(r)); err == nil && utf8.ValidRune(r) && r != 0x1E3F {
					text.WriteString(encoded + " ")
				}
			}
			add(label, text.String())
		}
	}
	add("iso-2022-jp", "\x1b$B!x\x1b(B\x1b$B!x\x1b(B")
	add("iso-2022-jp", "\x1b$(D0!\x1b(B")
	for _, label := range []string{"utf8", "utf-16", "hz-gb-2312", "klingon"} {
		add(label, "é")
	}
	return questions
}

// extremes holds what recurses most deeply and takes most memory, within the limits.
func extremes() []question {
	deep := []byte(strings.Repeat("<a>", xmldoc.MaxDepth) + strings.Repeat("</a>", xmldoc.MaxDepth))
	nest := func(left, right string) string { return strings.Repeat(left, 64) + "a" + strings.Repeat(right, 64) }
	return []question{
		{deep, nest("a/a/a/a/a/a/a[", "]")},
		{deep, nest("a/a/a/a/a/a/a[b or a and 1 = 1 + 1 * -b | ", "]")},
		{deep, nest("ancestor-or-self::node()/.././/a[1]/a[1]/a[1]/a[1][a = ", "]")},
		{deep, nest("not(", ")")},
		{deep, strings.Repeat("a/../", 1600) + "b"},
		{deep, strings.Repeat("1+", 4000) + "1"},
		{[]byte("<!DOCTYPE a [<!ELEMENT a " + strings.Repeat("(", 512) + "a" + strings.Repeat(")", 512) + ">]><a/>"), "/a"},
		{shapes.All[0].Make(xmldoc.MaxSize), "/r/a[last()]"},
		{shapes.All[0].Make(200_000), "//a[sum(following::b) = 0.5]"},
	}
}
