package e2e

import (
	"fmt"
	"slices"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/peer"
)

func TestSearchInARingThatHasADirectory(t *testing.T) {
	if !*long {
		t.Skip("it needs -long")
	}
	server := browsertest.Serve(t).URL
	tabs := newPeople(t, server, 3)
	for _, p := range tabs {
		p.openTab()
	}
	for range 135 {
		browsertest.Start(t, "subscribe", "--network", server+"#secret", "--data", t.TempDir(), "/nothing").WaitText("subscribed")
	}
	publisher, err := peer.Join(t.Context(), peer.Config{Link: server + "#secret"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = publisher.Leave(t.Context()) }()
	publish := func(d peer.Document) {
		if _, err := publisher.Publish(t.Context(), d); err != nil {
			t.Fatal(err)
		}
	}
	queries, want := shareddata.Lines(t, "corpus", "queries.txt"), map[int][]string{}
	for _, answer := range shareddata.Answers(t, "expected.jsonl") {
		publish(peer.Document{Name: answer.Document, Bytes: shareddata.Read(t, "corpus", answer.Document)})
		for _, line := range answer.Matched {
			want[line-1] = append(want[line-1], answer.Document)
		}
	}

	search := func(tab int, query string, all bool) []string {
		return browsertest.Eval[[]string](tabs[tab].Tab,
			`async (query, all) => (await Array.fromAsync(network.search(query, { all }))).map((hit) => hit.name).reverse()`, query, all)
	}
	for i := 0; i < len(queries); i += 20 {
		if got := search(i%len(tabs), queries[i], true); !slices.Equal(got, want[i]) {
			t.Errorf("%s finds %q, want %q", queries[i], got, want[i])
		}
	}
	for version := range 5 { // each is looked for as soon as it has its receipt
		name := fmt.Sprint("door-", version)
		publish(peer.Document{Name: name, Key: "door", Bytes: []byte("<door>ajar</door>")})
		if got := search(0, "/door[mentions(., 'ajar')]", false); !slices.Equal(got, []string{name}) {
			t.Errorf("%q are in force, want %s", got, name)
		}
	}
}
