package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

type matchRun struct {
	stdout, stderr string
	status         int
}

func runMatch(t *testing.T, stdin string, args ...string) matchRun {
	t.Helper()
	var stdout, stderr strings.Builder
	root := newRootCommand()
	root.SetArgs(append([]string{"match"}, args...))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err := root.ExecuteContext(t.Context())
	status, said := errors.AsType[exitStatus](err)
	if err != nil && !said {
		status = 2
		stderr.WriteString(err.Error())
	}
	return matchRun{stdout.String(), stderr.String(), int(status)}
}

func TestMatchAnswersTheCorpusInOrder(t *testing.T) {
	answers := shareddata.Answers(t, "expected.jsonl")
	t.Chdir(shareddata.Path(t, "corpus"))
	args := []string{"--json", "--queries", "queries.txt"}
	for _, answer := range answers {
		args = append(args, answer.Document)
	}
	run := runMatch(t, "", args...)
	lines := json.NewDecoder(strings.NewReader(run.stdout))
	for _, want := range answers {
		var got shareddata.Answer
		if err := lines.Decode(&got); err != nil || got.Document != want.Document || !slices.Equal(got.Matched, want.Matched) {
			t.Fatalf("got %v, %v\nwant %v", got, err, want)
		}
	}
	if run.status != 0 {
		t.Errorf("the exit status is %d", run.status)
	}
}

func TestMatchOutputAndStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"a.xml": "<a><b>x</b><b>y</b></a>", "bad.xml": "<a>&</a>", "queries.txt": "# first\n/z\n/a\n\n",
		"wide.xml": "<a>" + strings.Repeat("<b>some text of no account</b>", 10_000) + "</a>",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]matchRun{
		"-e //b --queries queries.txt a.xml -":        {"a.xml:3: /a\na.xml:5: //b\n-:2: /z\n", "", 0},
		"--json -e /z a.xml":                          {`{"document":"a.xml","matched":[]}` + "\n", "", 1},
		"--ns p=urn:p -e /p:z -":                      {"-:1: /p:z\n", "", 0},
		"-e /a bad.xml absent.xml a.xml":              {"a.xml:1: /a\n", "bad.xml: line 1, column 4: a bare", 2},
		"--json -e /a absent.xml":                     {`{"document":"absent.xml","error":"no such file or directory"}` + "\n", "absent.xml", 2},
		"-e /a[b>'2025-01-01'] a.xml":                 {"", "is NaN as a number", 1},
		"-e /a[contains(b,'y')] a.xml":                {"", "only the first is read", 1},
		"--explain -e /a/B a.xml":                     {"", "did you mean b?", 1},
		"--json -e //b[sum(following::b)=1] wide.xml": {`{"document":"wide.xml","matched":[],"over_budget":[1]}` + "\n", "work budget", 2},
		"-e /a[ a.xml":                                {"", "ends too early", 2},
		"a.xml":                                       {"", "there is no query", 2},
		"-e /a":                                       {"", "name the files", 2},
		"--queries - -":                               {"", "only once", 2},
	} {
		got := runMatch(t, `<z xmlns="urn:p"/>`, strings.Fields(command)...)
		if got.stdout != want.stdout || got.status != want.status ||
			!strings.Contains(got.stderr, want.stderr) || want.stderr == "" && got.stderr != "" {
			t.Errorf("match %s:\n got %+v\nwant %+v", command, got, want)
		}
	}
}

// Each table row that has a query and then names examples must match just those, with no warning.
func TestDocumentedRecipes(t *testing.T) {
	t.Chdir(filepath.Join(shareddata.Checkout(t), "examples"))
	examples, err := filepath.Glob("*.xml")
	if err != nil {
		t.Fatal(err)
	}
	row := regexp.MustCompile("(?m)`([^`]+)` \\| ([a-z-]+\\.xml[a-z., -]*?) \\|$")
	for _, page := range []string{"README.md", "../docs/queries.md"} {
		text, err := os.ReadFile(page)
		recipes := row.FindAllStringSubmatch(string(text), -1)
		if err != nil || len(recipes) < 6 {
			t.Fatalf("%s has %d recipes: %v", page, len(recipes), err)
		}
		for _, recipe := range recipes {
			var want strings.Builder
			for name := range strings.SplitSeq(recipe[2], ", ") {
				fmt.Fprintf(&want, "%s:1: %s\n", name, recipe[1])
			}
			if got := runMatch(t, "", append([]string{"-e", recipe[1]}, examples...)...); got != (matchRun{stdout: want.String()}) {
				t.Errorf("%s, %s: got %+v", page, recipe[1], got)
			}
		}
	}
}
