package queryfile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const exported = `{
  "pathcast": 1,
  "subscriptions": [
    {"name": "Own", "xpath": "/p:é", "namespaces": {"p": "urn:own"}},
    {"name": "", "xpath": "/q:b", "namespaces": {}}
  ]
}
`

func TestThePagesExportIsRead(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(exported)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{exported, "\uFEFF\r\n" + strings.ReplaceAll(exported, "\n", "\r\n"), utf16, strings.Replace(exported, "1", "1.0", 1)} {
		queries, err := load(saved, []string{"p=urn:p", "q=urn:q"}, "/p:c")
		var got []string
		for _, q := range queries {
			got = append(got, fmt.Sprint(q.Number, " ", q.Query, " ", q.Namespaces()))
		}
		if want := "1 /p:é map[p:urn:own]; 2 /q:b map[q:urn:q]; 3 /p:c map[p:urn:p]"; strings.Join(got, "; ") != want || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
		if shared, err := SharedNamespaces(queries[:2]); err != nil || fmt.Sprint(shared) != "map[p:urn:own q:urn:q]" {
			t.Errorf("got %v, %v", shared, err)
		}
		if _, err := SharedNamespaces(queries); err == nil {
			t.Error("one prefix was shared for two URIs")
		}
	}
}

func TestFaultsOfAnExportAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		exported[:30]:          "line 3: this is not valid JSON",
		`{"a": 1}`:             "not an export",
		`{"subscriptions": 1}`: "not an export",
		`{"pathcast": 2}`:      "newer version",
		"{\"a\": \"\xe9\"}":    "not UTF-8",
		`{"subscriptions": [{"xpath": "/a"}, {"xpath": "/a[b == 1]"}]}`: "query 2: line 1, column 6",
		`{"subscriptions": [{}]}`: "query 1",
	} {
		if _, err := load(file, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
