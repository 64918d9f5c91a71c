package peer

import (
	"testing"

	"example.com/pathcast/internal/codec/pagelink"
)

func TestAShareLinkNamesItsNetwork(t *testing.T) {
	want := address{"https://example.test/", "wss://example.test/signal", false, "hush", pagelink.DefaultLookAhead, nil}
	if got, err := parseLink("https://example.test/#hush&xpath=%2Fa"); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Open(Config{Link: "https://example.test/#&hush"}); codeOf(err) != CodeLink {
		t.Errorf("a damaged link gave %v", err)
	}
}
