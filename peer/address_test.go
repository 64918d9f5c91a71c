package peer

import (
	"strings"
	"testing"
)

func TestParseLink(t *testing.T) {
	for link, want := range map[string]address{
		"http://127.0.0.1:8080":                   {"http://127.0.0.1:8080/", "ws://127.0.0.1:8080/signal", "", 2},
		"HTTP://Example.test/#":                   {"http://example.test/", "ws://example.test/signal", "", 2},
		"https://example.test/a/b#Se-cr_3t":       {"https://example.test/a/b", "wss://example.test/a/b/signal", "Se-cr_3t", 2},
		"https://example.test/a/b/index.html?x=1": {"https://example.test/a/b", "wss://example.test/a/b/signal", "", 2},
		"http://[::1]:80/v1.2/?lookahead=0#s":     {"http://[::1]:80/v1.2", "ws://[::1]:80/v1.2/signal", "s", 0},
		"https://me:pass@example.test/a%20b/":     {"https://example.test/a%20b", "wss://me:pass@example.test/a%20b/signal", "", 2},
	} {
		if got, err := parseLink(" " + link + "\r\n"); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", link, got, err, want)
		}
	}
}

func TestBadLinksAreExplainedWithoutTheSecret(t *testing.T) {
	for link, want := range map[string]string{
		"":                                         "address of its page",
		"127.0.0.1:8080#hush":                      "address of its page",
		"#hush":                                    "address of its page",
		"ftp://example.test/#hush":                 "address of its page",
		"http://example.test/#hush hush":           "only letters",
		"http://example.test/#hush?lookahead=3":    "only letters",
		"http://example.test/%23hush":              "%23",
		"http://example.test/?lookahead=-1#hush":   "whole number",
		"http://example.test/?lookahead=deep#hush": "whole number",
	} {
		_, err := parseLink(link)
		if codeOf(err) != CodeLink || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", link, err, want)
		}
	}
}
