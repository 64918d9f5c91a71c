package queryfile

import (
	"fmt"
	"strings"
	"testing"
)

const exported = `{"subscriptions": [{"xpath": "/p:é", "namespaces": {"p": "urn:own"}}, {"xpath": "/q:b"}]}`

func load(file string, bindings []string, arguments ...string) ([]Query, error) {
	flags := Flags{File: "-", Bindings: bindings}
	return flags.Load(strings.NewReader(file), arguments)
}

func TestQueriesAreNumberedAndBound(t *testing.T) {
	for file, want := range map[string]string{
		"/é\n\n  /q:b\n# a comment\n": "1 /é map[]; 3 /q:b map[q:urn:q]; 5 /p:c map[p:urn:p?a=b]",
		exported:                      "1 /p:é map[p:urn:own]; 2 /q:b map[q:urn:q]; 3 /p:c map[p:urn:p?a=b]",
	} {
		queries, err := load(file, []string{"p=urn:p?a=b", "q=urn:q"}, "/p:c")
		var got []string
		for _, q := range queries {
			got = append(got, fmt.Sprint(q.Number, " ", q.Query, " ", q.Namespaces()))
		}
		if strings.Join(got, "; ") != want || err != nil {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

func TestSharedNamespaces(t *testing.T) {
	queries, err := load(exported, []string{"p=urn:p", "q=urn:q"}, "/p:c")
	if err != nil {
		t.Fatal(err)
	}
	if shared, err := SharedNamespaces(queries[:2]); err != nil || fmt.Sprint(shared) != "map[p:urn:own q:urn:q]" {
		t.Errorf("got %v, %v", shared, err)
	}
	if _, err := SharedNamespaces(queries); err == nil {
		t.Error("one prefix was shared for two URIs")
	}
}

func TestEachMistakeIsShownAtItsPlace(t *testing.T) {
	_, err := load("/a\n  //週報[b == 1]\n", nil, "/a[\n\x1b[2J]")
	want := `-: line 2, column 10: write "=" for "=="
  //週報[b == 1]
           ^^
query 3: line 2, column 1: U+001B is an invisible character; delete it, or type a plain space
  \x1b[2J]
  ^^^^`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		file     string
		bindings []string
		want     string
	}{
		{"//a[. = 'caf\xe9']", nil, "line 1, column 13: the byte 0xE9 is not valid UTF-8"},
		{"/a\n" + strings.Repeat("a", 9000), nil, "line 2, column 1: the query is longer than the limit of 8 KiB"},
		{"/a\n" + strings.Repeat("a", 1<<20), nil, "-: line 2 is longer than a query's limit of 8 KiB"},
		{`{"subscriptions": [{"xpath": "/a"}, {"xpath": "/a[b == 1]"}]}`, nil, "query 2: line 1, column 6"},
		{"/a", []string{"urn:p"}, "write PREFIX=URI"},
		{"/a", []string{"a:p=urn:p"}, "write PREFIX=URI"},
		{"/a", []string{"p=urn:a", "p=urn:b"}, "to both"},
	} {
		if _, err := load(c.file, c.bindings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %.200v, want %s", err, c.want)
		}
	}
}
