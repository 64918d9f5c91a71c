package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/peer"
)

func TestRecipe(t *testing.T) {
	for _, args := range [][]string{
		{"words", "-sponsored,", "heat", "pump"}, {"county", "San Diego, CA"}, {"place", "-33.87,151.21"}, {"failures"},
	} {
		var stdout, stderr strings.Builder
		root := newRootCommand()
		root.SetArgs(append([]string{"recipe"}, args...))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		err := root.ExecuteContext(t.Context())
		if want, _ := peer.Recipe(args[0], strings.Join(args[1:], " ")); err != nil || stdout.String() != want.XPath+"\n" {
			t.Errorf("recipe %q printed %q, %v; want %q", args, &stdout, err, want.XPath)
		}
	}
}

func TestDocumentedSlowTestQuery(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(shareddata.Checkout(t), "docs", "queries.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(manual), "| A slow test")
	query := strings.Split(rest, "`")[1]
	for seconds, status := range map[string]int{"1,317.4": 0, "12.5": 0, "9.9": 1, "0,123": 1} {
		if got := runMatch(t, `<testcase time="`+seconds+`"/>`, "-e", query, "-"); got.status != status {
			t.Errorf("%s on %s seconds: %+v", query, seconds, got)
		}
	}
}
