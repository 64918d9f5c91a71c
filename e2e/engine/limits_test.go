// Package engine tests the matching engine as it is shipped: in the binary and in a browser.
package engine

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shapes"
	"example.com/pathcast/nfa/xmldoc"
)

func TestLimitsHoldInOneGigabyte(t *testing.T) {
	t.Parallel()
	bomb := []byte(`<!DOCTYPE a [<!ENTITY e0 "<b/>x">`)
	for i := range 12 {
		bomb = fmt.Appendf(bomb, `<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	wide := string(shapes.All[0].Make(1 << 20))
	cases := []struct{ name, query, file, stdin, want string }{
		{"an endless file", "/a", "/dev/zero", "", "limit of 16 MiB"},
		{"entities", "/a", "-", string(bomb) + "]><a>&e12;</a>", "limit of 16 MiB"},
		{"depth", "/a", "-", strings.Repeat("<a>", 5<<20), "limit of 512 levels"},
		{"a long query", strings.Repeat("/a", 5000), "-", "", "limit of 8 KiB"},
		{"a deep query", strings.Repeat("(", 5000), "-", "", "limit of 64 levels"},
		{"a query's nodes", "count(//a/following::*[position() > 1])", "-", wide, "work budget"},
		{"a query's text", "concat(" + strings.Repeat("/,", 4000) + "/)", "-", wide, "work budget"},
	}
	for _, shape := range shapes.All {
		cases = append(cases, struct{ name, query, file, stdin, want string }{
			"the largest " + shape.Name + " document", "/r/a", "-", string(shape.Make(xmldoc.MaxSize)), "-:1: /r/a",
		})
	}
	for _, c := range cases {
		// Go reserves far more address space than it uses, so the cap is on data.
		cmd := exec.Command("sh", "-c", `ulimit -d 976562 && exec "$@"`, "sh", browsertest.Binary(t), "match", "-e", c.query, c.file)
		cmd.Stdin = strings.NewReader(c.stdin)
		if output, err := cmd.CombinedOutput(); !strings.Contains(string(output), c.want) {
			t.Errorf("%s: got %v, %.300s", c.name, err, output)
		}
	}
}
