package nfa

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

// A question asks for the string value of an expression, or else for the addresses of its nodes.
type question struct {
	Document, Expression string
	Nodes                bool
}

func startLibxml2(t *testing.T) (ask func(failer, question) string) {
	pythons := []string{"/usr/bin/python3", "python3"}
	i := slices.IndexFunc(pythons, func(python string) bool { return exec.Command(python, "-c", "import lxml").Run() == nil })
	if i < 0 {
		shareddata.Unavailable(t, "this test needs Python with lxml (Debian: python3-lxml)")
	}
	cmd := exec.CommandContext(t.Context(), pythons[i], "testdata/oracle.py")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	questions, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(t failer, q question) (answer string) {
		q.Expression = asStandard(q.Expression)
		if err := questions.Encode(q); err != nil {
			t.Fatalf("asking libxml2: %v", err)
		}
		if err := answers.Decode(&answer); err != nil {
			t.Fatalf("asking libxml2 for %s: %v", q.Expression, err)
		}
		return answer
	}
}

func address(d *xmldoc.Document, n xmldoc.Node) string {
	if n == 0 {
		return "/0"
	}
	before := max(slices.Index(slices.Collect(d.Children(d.Parent(n))), n), 0)
	return fmt.Sprintf("%s/%d%s", address(d, d.Parent(n)), before, d.Name(n))
}

// The grammar keeps clear of where libxml2 departs from the standard: exponents, the digits of
// a fraction, the following and preceding axes of an attribute, and the order of a set that mixes
// elements with other nodes. Package xpath tests those.
func TestEvaluatorEqualsLibxml2(t *testing.T) {
	ask := startLibxml2(t)
	selections := rapid.OneOf(language.generator("Nodes", 6), language.generator("Everywhere", 6))
	rapid.Check(t, func(t *rapid.T) {
		document := documents.Draw(t, "document")
		d := parse(t, document)
		for _, x := range rapid.SliceOfN(selections, 6, 6).Draw(t, "selections") {
			q := compile(t, asPathcast(x))
			nodes, err := q.Select(d)
			var got []string
			for _, n := range nodes {
				got = append(got, address(d, n))
			}
			want := strings.Fields(ask(t, question{document, x, true}))
			slices.Sort(got)
			slices.Sort(want)
			if err != nil || !slices.IsSorted(nodes) || !slices.Equal(got, want) || evaluate(t, q, d) != (len(want) > 0) {
				t.Fatalf("%s\n%s\n got %v, %v\nwant %v", q, document, got, err, want)
			}
		}
		for _, x := range rapid.SliceOfN(language.generator("Printable", 6), 3, 3).Draw(t, "values") {
			want := ask(t, question{document, x, false})
			if q := compile(t, fmt.Sprintf("string(%s) = '%s'", asPathcast(x), want)); !evaluate(t, q, d) {
				t.Fatalf("libxml2 has %s\n%s", q, document)
			}
		}
	})
}
