package querylist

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
    {"xpath": "/q:b", "namespaces": null}
  ]
}
`

func TestFilesSavedInAnyWayAgree(t *testing.T) {
	for file, want := range map[string]string{
		"/é\n\n# a comment\n \t\n  //b[. = '#'] \n  # another\n": "{[{/é  map[] 1 0} {//b[. = '#']  map[] 5 2}] false 6}",
		exported: "{[{/p:é Own map[p:urn:own] 1 0} {/q:b  map[] 2 0}] true 2}",
		"\n" + strings.Replace(exported, "1", "1.0", 1): "{[{/p:é Own map[p:urn:own] 1 0} {/q:b  map[] 2 0}] true 2}",
	} {
		windows := strings.ReplaceAll(file, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for way, saved := range map[string]string{
			"LF": file, "no last line end": strings.TrimSuffix(file, "\n"), "CR": strings.ReplaceAll(file, "\n", "\r"),
			"CR LF": windows, "a byte-order mark": "\uFEFF" + windows, "UTF-16": utf16,
		} {
			if list, err := Read(strings.NewReader(saved)); fmt.Sprint(list) != want || err != nil {
				t.Errorf("%s: got %v, %v; want %s", way, list, err, want)
			}
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"/a\n" + strings.Repeat("a", 1<<20): "line 2 is longer than a query's limit of 8 KiB",
		exported[:30]:                       "line 3: this is not valid JSON",
		`{"a": 1}`:                          "not an export",
		`["/a"]`:                            "not an export",
		`{"subscriptions": 1}`:              "not an export",
		`{"pathcast": 2}`:                   "newer version",
		"{\"a\": \"\xe9\"}":                 "not UTF-8",
		`{"subscriptions": [{"xpath": "/a"}, "/b"]}`:                      `entry 2: it needs a string named "xpath"`,
		`{"subscriptions": [{"xpath": "/a", "name": 1}]}`:                 `entry 1: its "name"`,
		`{"subscriptions": [{"xpath": "/a", "namespaces": ["p=u"]}]}`:     `entry 1: its "namespaces"`,
		`{"subscriptions": [{"xpath": "/a", "namespaces": {"p": null}}]}`: `entry 1: the URI of its prefix "p"`,
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", file, err, want)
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
