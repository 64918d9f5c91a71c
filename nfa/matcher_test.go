package nfa

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

func checkMatches(t *testing.T, m *Matcher, document string, want ...ID) {
	t.Helper()
	if got := m.Match(parse(t, document)); !slices.Equal(got.Matched, want) || got.OverBudget != nil {
		t.Errorf("%.80s: got %v, want %v", document, got, want)
	}
}

func TestKnownCasesFromTheLiterature(t *testing.T) {
	yfilter := matcherOf(t, "/a/b", "/a/c", "/a/b/c", "/a//b/c", "/a/*/c", "/a//c", "/a/*/*/c", "/a/b/c")
	checkMatches(t, yfilter, "<a><b><c/></b></a>", 0, 2, 3, 4, 5, 7)
	dblp := matcherOf(t, "/dblp//cite", "/dblp/phdthesis//series", "/dblp/article/*", "/dblp//chapter", "/dblp/*/*",
		"/dblp/book/title/sub/tt/sup/*", "/dblp/www/author", "/dblp/proceedings/school", "/dblp/article/year",
		"/*/inproceedings/cite", "/dblp/incollection/*/ref", "//mastersthesis//crossref", "/*/article/month")
	if a, b := yfilter.automaton.states.len(), dblp.automaton.states.len(); a != 13 || b != 35 {
		t.Errorf("got %d and %d states, want 13 and 35", a, b)
	}
}

func TestValueSubscriptionsNeedNoEvaluator(t *testing.T) {
	const document = `<a k="v"><b x="1"><c>5</c><c>20</c><d>v</d></b></a>`
	for _, query := range []string{
		"/a[@k='v']/b[@x=1]/c", "//b[c > 10 and c < 10]", "//b[c >= 5][d = 'v']/c", "//b[d='w' or d='v']/c", "//c[. > 4 and . < 6]",
		"/a/b/d = 'v'", "//b[5 = c/text()]", "/a[b[@x]/d]", "/a/b and /a/b/c",
	} {
		m := matcherOf(t, query)
		if matched, _ := m.takeWalker().walk(parse(t, document), m.queries.items); len(matched) != 1 {
			t.Errorf("the automaton does not decide %s", query)
		}
	}
}

func TestOneNodeMustSatisfyBothBounds(t *testing.T) {
	m := matcherOf(t, "/a[b > 1 and b < 3]", "/a[b[. > 1 and . < 3]][c]", "/a/text()[. > 1 and . < 3]", "/a[b = -0]")
	checkMatches(t, m, "<a>0<b>0</b><b>4</b><c/>4</a>", 0, 3)
}

func TestManyRangesComeAndGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m, bounds := NewMatcher(), map[ID][2]int{}
	for range 2000 {
		if id := ID(random.IntN(300)); bounds[id] != [2]int{} {
			m.Remove(id)
			delete(bounds, id)
		}
		low := 1 + random.IntN(100)
		high := low + random.IntN(20)
		form := []string{"//b[@x >= %d and @x < %d]", "//b[@x >= %d][@x < %d]//c"}[random.IntN(2)]
		bounds[m.Add(compile(t, fmt.Sprintf(form, low, high)))] = [2]int{low, high}

		x, y := random.IntN(120), random.IntN(120)
		var want []ID
		for id, b := range bounds {
			if b[0] <= x && x < b[1] || b[0] <= y && y < b[1] {
				want = append(want, id)
			}
		}
		slices.Sort(want)
		checkMatches(t, m, fmt.Sprintf(`<a><b x="%d"><c/></b><b x="%d"><c/></b></a>`, x, y), want...)
	}
}

func TestQueriesTooLargeForTheAutomaton(t *testing.T) {
	nested := func(depth int, inner string) string {
		return strings.Repeat("<a x='1'>", depth) + inner + strings.Repeat("</a>", depth)
	}
	for query, depth := range map[string]int{
		strings.Repeat("/a", 70) + "/b":                                        70,
		strings.Repeat("/a[@x=1]", 30) + "/b":                                  30,
		strings.Repeat("//a", 40) + "/b":                                       40,
		"/a" + strings.Repeat("[@x]", 20) + "[b][@x]":                          1,
		"/a" + strings.Repeat("[@x=1 or @x=2]", 6) + "[b or c][@x]":            1,
		"/a[" + strings.Repeat("c or ", 300) + "b]":                            1,
		strings.Repeat("/a", 20) + "[" + strings.Repeat("c=1 or ", 200) + "b]": 20,
	} {
		m := matcherOf(t, query)
		checkMatches(t, m, nested(depth, "<b/>"), 0)
		checkMatches(t, m, nested(depth, "<d/>"))
	}
}

func TestManyGuardsPassedAtOnce(t *testing.T) {
	m, attributes := NewMatcher(), ""
	var want []ID
	for i := range 3 * maxThreads {
		attributes += fmt.Sprintf(` x%d="1"`, i)
		want = append(want, m.Add(compile(t, fmt.Sprintf("/a[@x%d=1]//b", i))))
		m.Add(compile(t, fmt.Sprintf("/a[@x%d=1]/b", i)))
	}
	checkMatches(t, m, "<a"+attributes+"><c><b/></c></a>", want...)
}

func TestRemovingTwiceIsHarmless(t *testing.T) {
	m := matcherOf(t, "/a", "/a")
	for _, id := range []ID{0, 0, 1 << 20} {
		m.Remove(id)
	}
	checkMatches(t, m, "<a/>", 1)
}

// The query has a million sets of active states, and the document leads to a good many of them.
func TestCacheStaysBounded(t *testing.T) {
	m := matcherOf(t, "//a"+strings.Repeat("/*", 20)+"/c", "//c/c")
	random := rand.New(rand.NewPCG(1, 2))
	var document strings.Builder
	var chain func(depth int)
	chain = func(depth int) {
		name := []string{"a", "b"}[random.IntN(2)]
		document.WriteString("<" + name + ">")
		if depth > 0 {
			chain(depth - 1)
		}
		document.WriteString("</" + name + ">")
	}
	for range 250 {
		chain(400)
	}
	checkMatches(t, m, "<r>"+document.String()+strings.Repeat("<a>", 21)+"<c/>"+strings.Repeat("</a>", 21)+"</r>", 0)
	if w := m.takeWalker(); len(w.sets) > maxCacheBytes/setBytes || w.serial <= maxCacheBytes/setBytes {
		t.Errorf("the cache holds %d of %d sets", len(w.sets), w.serial)
	}
}

func TestQueryPastItsBudgetSparesTheOthers(t *testing.T) {
	m := matcherOf(t, "//a[contains(lower-case(..), 'absent')]", "//a[contains(., 'text')]", "//a")
	got := m.Match(parse(t, "<r>"+strings.Repeat("<a>some text of no account</a>", 10_000)+"</r>"))
	if !slices.Equal(got.OverBudget, []ID{0}) || !slices.Equal(got.Matched, []ID{1, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestConcurrentUse(t *testing.T) {
	m := matcherOf(t, "//b[@x = 1]", "//b[contains(@x, '1')]")
	passing := compile(t, "//b[@x > 1]/c")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 200 {
				id := m.Add(passing)
				checkMatches(t, m, "<a><b x='1'><c/></b></a>", 0, 1)
				m.Remove(id)
			}
		})
	}
	group.Wait()
}
