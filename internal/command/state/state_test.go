package state

import (
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/pagelink"
)

func TestEachNetworkHasOneFolderAndAuthor(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := func(text string) string {
		link, err := pagelink.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		n, err := Open(link)
		if err != nil {
			t.Fatal(err)
		}
		author, err := n.Author()
		if err != nil || author == "" || strings.Contains(n.dir, "hush") {
			t.Fatalf("%s: %v", n.dir, err)
		}
		return author
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"http://localhost:8080", "http://127.0.0.1:8080/", true},
		{"https://a.example/#hush", "https://b.example/#hush", true},
		{"https://a.example/#hush", "https://a.example/#hush2", false},
		{"https://a.example/#hush", "https://a.example/", false},
		{"https://a.example/", "https://b.example/", false},
	} {
		if same := dir(c.a) == dir(c.b); same != c.same {
			t.Errorf("%s and %s have one folder: %v", c.a, c.b, same)
		}
	}
}
