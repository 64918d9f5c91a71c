package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/peer/internal/core/replica"
	"example.com/pathcast/peer/internal/core/turn"
	"example.com/pathcast/peer/internal/core/turn/turntest"
	"example.com/pathcast/peer/internal/records"
	"example.com/pathcast/peer/internal/wire"
)

func following(phrase string) string {
	return "//item[(title | description)[mentions(., '" + phrase + "')]] | //entry[mentions(title, '" + phrase + "')]"
}

func TestKeywordSubscriptionsAreSpreadByTheirWords(t *testing.T) {
	const count = 800
	f, total := newFixture(t), 0
	for i := range count {
		f.subscribe(following(fmt.Sprint("word", i)))
	}
	for _, fragment := range f.Fragments() {
		if total += fragment.Subscriptions; fragment.Subscriptions > count/10 {
			t.Errorf("%s has %d subscriptions", fragment.State, fragment.Subscriptions)
		}
	}
	if total != count {
		t.Errorf("%d subscriptions are stored %d times", count, total)
	}
}

// walkByWords plays the one holder, and returns how many queries it gave the publisher to decide.
func (f *fixture) walkByWords(document string) (result Result, candidates int) {
	results := f.match(document)
	for len(*results) == 0 {
		for _, m := range turntest.Pick[wire.Routable](&f.below.sent) {
			switch m := m.(type) {
			case *wire.Step:
				f.OnStep(m)
			case *wire.Stepped:
				candidates += len(m.Candidates)
				f.OnStepped(m)
			default:
				f.Fatalf("it sends a %T", m)
			}
		}
		f.d.Work()
	}
	return (*results)[0], candidates
}

func TestOnlyQueriesWithOneOfItsWordsMeetADocument(t *testing.T) {
	f := newFixture(t)
	for i := range 100 {
		f.subscribe(following(fmt.Sprint("word", i, " too")))
	}
	const padding = "<!-- Pack my box with five dozen liquor jugs, which quickly vexed the grumpy wizard: 0123456789! Sphinx of black quartz, JUDGE MY VOW. -->"
	for content, want := range map[string][2]int{
		"<title>Word7, too</title>": {1, 1}, "<title>word7 alone</title>": {0, 1}, "<title>word777 too</title>": {0, 0}, "": {0, 0},
	} {
		result, candidates := f.walkByWords("<item>" + content + padding + "</item>")
		if got := [2]int{len(result.Subscribers), candidates}; got != want {
			t.Errorf("%s has the subscribers and candidates %v, want %v", content, got, want)
		}
	}
}

func TestWordStateFollowsItsSubscriptions(t *testing.T) {
	f := newFixture(t)
	const document = "<item><title>solar</title><!-- Pack my box with five dozen liquor jugs, which quickly vexed the grumpy wizard: 0123456789! --></item>"
	changing := func(change func(), want int) {
		t.Helper()
		before := slices.Collect(f.below.All())
		change()
		after := slices.Collect(f.below.All())
		for _, held := range after {
			e := replica.Changed{New: held}
			if i := slices.IndexFunc(before, func(old *records.Held) bool { return old.Place() == held.Place() }); i >= 0 {
				e.Old = before[i]
			}
			f.Handle(e)
		}
		if _, candidates := f.walkByWords(document); candidates != want {
			t.Errorf("%d candidates, want %d", candidates, want)
		}
	}
	var second SubscriptionID
	changing(func() { f.subscribe("mentions(a, 'solar')") }, 1)
	changing(func() { second = f.subscribe("mentions(b, 'solar')") }, 2)
	changing(func() { f.Unsubscribe(second); f.d.Work(); f.acknowledge() }, 1)
}

func TestDocumentWithTooManyWordsMeetsEveryKeyword(t *testing.T) {
	f := newFixture(t)
	f.subscribe(following("solar"))
	f.subscribe(following("wind"))
	result, candidates := f.walkByWords("<item><title>solar</title>" + strings.Repeat("filler ", 200_000) + "</item>")
	if len(result.Subscribers) != 1 || candidates != 2 {
		t.Errorf("%d subscribers, of %d candidates", len(result.Subscribers), candidates)
	}
}

func TestLostWordStepIsSentAgainWithItsWords(t *testing.T) {
	f := newFixture(t)
	f.subscribe(following("solar"))
	f.match("<item><title>solar</title></item>")
	f.OnStep(sent[*wire.Step](f, 1)[0])
	f.OnStepped(sent[*wire.Stepped](f, 1)[0])
	f.d.Work()
	lost := sent[*wire.Step](f, 1)[0]
	f.d.Pass(turn.FirstWait)
	if f.Tick(); lost.WordsOf(0) == nil || string(wire.Marshal(sent[*wire.Step](f, 1)[0])) != string(wire.Marshal(lost)) {
		t.Error("the step is not repeated as it was")
	}
}
