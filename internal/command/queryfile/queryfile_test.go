package queryfile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func load(file string, bindings []string, arguments ...string) ([]Query, error) {
	flags := Flags{File: "-", Bindings: bindings}
	return flags.Load(strings.NewReader(file), arguments)
}

func TestFilesSavedInAnyWayAgree(t *testing.T) {
	const file = "/é\n\n# a comment\n \t\n  //b[. = '#'] \n  # another\n"
	windows := strings.ReplaceAll(file, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for way, saved := range map[string]string{
		"LF": file, "no last line end": strings.TrimSuffix(file, "\n"), "CR": strings.ReplaceAll(file, "\n", "\r"),
		"CR LF": windows, "a byte-order mark": "\uFEFF" + windows, "UTF-16": utf16,
	} {
		queries, err := load(saved, []string{"p=urn:p?a=b"}, "/p:c")
		var got []string
		for _, q := range queries {
			got = append(got, fmt.Sprint(q.Number, " ", q.Query, " ", q.Namespaces()))
		}
		if want := "1 /é map[]; 5 //b[. = '#'] map[]; 7 /p:c map[p:urn:p?a=b]"; strings.Join(got, "; ") != want || err != nil {
			t.Errorf("%s: got %q, %v", way, got, err)
		}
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
		{"/a\n" + strings.Repeat("a", 1<<20), nil, "line 2 is longer than a query's limit of 8 KiB"},
		{"/a", []string{"urn:p"}, "write PREFIX=URI"},
		{"/a", []string{"a:p=urn:p"}, "write PREFIX=URI"},
		{"/a", []string{"p=urn:a", "p=urn:b"}, "to both"},
	} {
		if _, err := load(c.file, c.bindings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %.200v, want %s", err, c.want)
		}
	}
}

func TestABindingMayBeWrittenAsInADocument(t *testing.T) {
	for _, binding := range []string{`p=urn:p`, `p="urn:p"`, `p='urn:p'`, ` p = "urn:p" `, `xmlns:p="urn:p"`} {
		if got, err := ParseBindings("--ns", []string{binding}); err != nil || got["p"] != "urn:p" {
			t.Errorf("%s: got %q, %v", binding, got, err)
		}
	}
	for _, binding := range []string{`p=""`, `p="urn:p`, `p='urn:p`, `p=“urn:p”`, `p=<urn:p>`, `'p=urn:p'`} {
		if got, err := ParseBindings("--ns", []string{binding}); err == nil {
			t.Errorf("%s: got %q", binding, got)
		}
	}
}
