package summary

import (
	"testing"

	"example.com/pathcast/internal/codec/recipe"
)

func TestRecipesPrune(t *testing.T) {
	const alert = `<alert><status>Actual</status><info><severity>Severe</severity><event>Flash Flood</event><area>
		<geocode><valueName>SAME</valueName><value>006073</value></geocode></area></info></alert>`
	const report = `<testsuite name="shop"><testcase name="Empty  Basket"><failure/></testcase></testsuite>`
	for _, c := range []struct{ document, kind, hit, miss string }{
		{alert, "words", `hail, "flash flood", -test`, "hail, tornado*"},
		{alert, "county", "San Diego, CA", "Cook, IL"},
		{report, "failures", "empty basket", "checkout"},
	} {
		d := parse(t, c.document)
		s := summarise(t, d)
		for text, want := range map[string]bool{c.hit: true, c.miss: false} {
			r, err := recipe.Write(c.kind, text, recipe.Counties)
			if err != nil {
				t.Fatal(err)
			}
			q := compile(t, r.XPath)
			if matched, _ := q.Match(d); matched != want || s.MayMatch(NeedsOf(q)) != want {
				t.Errorf("%s %s: Match is %v, and both it and MayMatch should be %v", c.kind, text, matched, want)
			}
		}
	}
}
