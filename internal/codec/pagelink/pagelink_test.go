package pagelink

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const server, signal = "https://example.test/", "wss://example.test/signal"
	for text, want := range map[string]Link{
		"http://127.0.0.1:8080":                   {"http://127.0.0.1:8080/", "ws://127.0.0.1:8080/signal", true, "", "", 2, Request{}},
		"HTTP://App.LocalHost/":                   {"http://app.localhost/", "ws://app.localhost/signal", true, "", "", 2, Request{}},
		"https://example.test/a/b#Se-cr_3t":       {"https://example.test/a/b", "wss://example.test/a/b/signal", false, "Se-cr_3t", "", 2, Request{}},
		"https://example.test/a/b/index.html?x=1": {"https://example.test/a/b", "wss://example.test/a/b/signal", false, "", "", 2, Request{}},
		"http://[::1]:80/v1.2/?lookahead=0#s":     {"http://[::1]:80/v1.2", "ws://[::1]:80/v1.2/signal", true, "s", "", 0, Request{}},
		"https://me:pass@example.test/a%20b/":     {"https://example.test/a%20b", "wss://me:pass@example.test/a%20b/signal", false, "", "", 2, Request{}},

		server + "#s&identity=0f":                                {server, signal, false, "s", "", 2, Request{Identity: "0f"}},
		server + "#group.o&key=k&open=1":                         {server, signal, false, "group.o", "k", 2, Request{Document: "1"}},
		server + "#&xpath=%2Fa":                                  {server, signal, false, "", "", 2, Request{XPath: "/a"}},
		server + "?lookahead=3#s&xpath=/p:a&name=R+%26+D&ns=p=u": {server, signal, false, "s", "", 3, Request{XPath: "/p:a", Label: "R & D", Bindings: "p=u"}},
	} {
		if got, err := Parse(" " + text + "\r\n"); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestBadLinksAreExplainedWithoutTheSecret(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "address of its page",
		"127.0.0.1:8080#hush":                      "address of its page",
		"#hush":                                    "address of its page",
		"ftp://example.test/#hush":                 "address of its page",
		"http://example.test/#":                    "no secret",
		"http://example.test/#&":                   "no secret",
		"http://example.test/#hush hush":           "only letters",
		"http://example.test/#hush?lookahead=3":    "only letters",
		"http://example.test/#&hush":               "cannot have an &",
		"http://example.test/#hush&lookahead=3":    "not what Share writes",
		"http://example.test/#hush&xpath=%2Fa%5":   "not what Share writes",
		"http://example.test/%23hush":              "%23",
		"http://example.test/?a=b%23hush":          "%23",
		"http://example.test/?lookahead=-1#hush":   "whole number",
		"http://example.test/?lookahead=deep#hush": "whole number",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
