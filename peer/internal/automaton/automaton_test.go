package automaton

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

func TestStations(t *testing.T) {
	query, err := xpath.Compile("/a/b//c/*/e", nil)
	if err != nil {
		t.Fatal(err)
	}
	triggers, _ := query.Triggers()
	for lookAhead, want := range map[int][]string{
		0: {"", "/a", "/a/b", "/a/b//c", "/a/b//c/*", "/a/b//c/*/e"},
		2: {"", "/a/b//c", "/a/b//c/*/e"},
		4: {"", "/a/b//c/*/e"},
		9: {"", "/a/b//c/*/e"},
	} {
		if got := Stations(triggers[0], lookAhead); !slices.Equal(got, want) {
			t.Errorf("look-ahead %d: got %q, want %q", lookAhead, got, want)
		}
	}
}

func element(t *rapid.T, depth int) string {
	name, children := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name"), ""
	for range rapid.IntRange(0, min(depth, 3)).Draw(t, "children") {
		children += element(t, depth-1)
	}
	return fmt.Sprintf("<%s>%s</%[1]s>", name, children)
}

func TestOutlineAgreesWithTheEvaluator(t *testing.T) {
	steps := rapid.SampledFrom([]string{"/a", "/b", "/c", "/*", "//a", "//b", "//*"})
	rapid.Check(t, func(t *rapid.T) {
		tree, err := xmldoc.Parse([]byte(element(t, 5)))
		if err != nil {
			t.Fatal(err)
		}
		outline, err := DecodeOutline(EncodeOutline(tree.Outline()))
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			state := strings.Join(rapid.SliceOfN(steps, 1, 5).Draw(t, "state"), "")
			query, err := xpath.Compile(state, nil)
			if err != nil {
				t.Fatal(err)
			}
			if want, _ := query.Match(tree); outline.Active(state) != want {
				t.Fatalf("%s matches: %t", state, want)
			}
		}
	})
}

func TestLargeOutlineIsLeftOut(t *testing.T) {
	var outline xmldoc.Outline
	for i := range 4000 {
		outline = append(outline, xmldoc.OutlineNode{Depth: min(i+1, 2), Name: fmt.Sprint("e", i)})
	}
	decoded, err := DecodeOutline(EncodeOutline(outline))
	if decoded != nil || err != nil || !decoded.Active("/anything") {
		t.Errorf("got %v, %v; want the outline in which every state is active", decoded, err)
	}
}

func TestMalformedOutlinesAreRefused(t *testing.T) {
	for _, encoded := range []string{"\x00abc", "\x01abcd", "\x00abcd\x02abcd", "\xff"} {
		if _, err := DecodeOutline([]byte(encoded)); err == nil {
			t.Errorf("%q was accepted", encoded)
		}
	}
}
