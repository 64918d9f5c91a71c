package watch

import (
	"slices"
	"strings"
	"testing"
)

func TestATitleThatRepeatsTheAddressIsNotUsed(t *testing.T) {
	address, err := parseURL("https://me:Sesame@example.org/v2/alerts/a1b2.rss?page=2&key=open%20wide%21")
	if err != nil {
		t.Fatal(err)
	}
	for title, want := range map[string]string{
		"Current\n  alerts, page 2": "Current alerts, page 2",
		"Feed a1b2":                 "", "For Sesame": "", "Key: open wide!": "", "open%20wide%21": "", address.String(): "",
		"x" + strings.Repeat("é", 200): "x" + strings.Repeat("é", 99),
	} {
		if got := publicTitle(title, address); got != want {
			t.Errorf("%q became %q, want %q", title, got, want)
		}
	}
}

func TestASourceKeepsItsNameWhenOthersComeAndGo(t *testing.T) {
	s := newSite(t)
	r := newRig(t, s.URL+"/mine")
	r.Backlog = true
	others, err := Sources([]string{s.URL + "/first", s.URL + "/second"})
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		others     []Source
		body, want string
	}{
		{others[:1], "<a/>", "127.0.0.1 (2)"},
		{others, "<b/>", "127.0.0.1 (2)"},
		{nil, "<c/>", "127.0.0.1 (2)"},
		{nil, rss("d"), "News"},
		{nil, strings.Replace(rss("e"), "News", "Renamed", 1), "Renamed"},
	} {
		s.serve(step.body)
		if err := r.try(slices.Clone(step.others)...); err != nil || !slices.Equal(r.names, []string{step.want}) {
			t.Errorf("%s was published as %q, want %q (%v)", step.body, r.names, step.want, err)
		}
	}
}
