package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// A told is what a notification says beyond a line.
type told struct {
	ID, Name, From, Author, Key, State, Title, Summary, Link string
	Matched, Replaces                                        []string
	Meta                                                     map[string]string
	Expires                                                  *time.Time
}

func (n network) told(texts []string) (all []told) {
	n.Helper()
	for _, text := range texts {
		var one told
		n.must(json.Unmarshal([]byte(text), &one))
		all = append(all, one)
	}
	return all
}

func (n network) finds(want string, args ...string) {
	n.Helper()
	status := 0
	if want == "" {
		status = 1
	}
	hits := n.told(n.run(status, append([]string{"search", "--json"}, args...)...).Lines())
	var got []string
	for _, hit := range hits {
		got = append(got, hit.Name+" "+hit.State)
	}
	if strings.Join(got, ", ") != want {
		n.Fatalf("found %q, want %q", got, want)
	}
}

func TestSearchAgreesWithMatchOnTheCorpus(t *testing.T) {
	n := newNetwork(t)
	n.keeper("--data", "keeper")
	queries, want := shareddata.Lines(t, "corpus", "queries.txt"), map[string][]string{}
	answers := shareddata.Answers(t, "expected.jsonl")
	publish := []string{"publish", "--json", "--no-data"}
	for _, answer := range answers {
		publish = append(publish, shareddata.Path(t, "corpus", answer.Document))
	}
	for i, receipt := range n.lines(n.run(0, publish...), len(answers)) {
		for _, number := range answers[i].Matched {
			want[receipt.ID] = append(want[receipt.ID], queries[number-1])
		}
	}
	got := map[string][]string{}
	for _, hit := range n.told(n.run(0, "search", "--json", "--all", "--queries", shareddata.Path(t, "corpus", "queries.txt")).Lines()) {
		got[hit.ID] = hit.Matched
	}
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("found %d documents, want %d, or other queries", len(got), len(want))
	}
}

func TestKeysExpiryAndWithdrawal(t *testing.T) {
	n := newNetwork(t)
	n.keeper("--data", "keeper")
	subscriber := n.subscribe("/door[@open][meta('floor') = '2']")
	first := n.publish("open.xml", "<door open=''>a private word</door>", "--key", "door", "--meta", "floor=2", "--meta", "source=The porch", "--expires", "1d")
	n.publish("shut.xml", "<door/>", "--key", "door")
	n.publish("stranger.xml", "<door/>", "--key", "door", "--data", "stranger")
	n.publish("past.xml", "<door/>", "--expires", "2020-01-01")
	n.publish("unkept.xml", "<door/>", "--keep", "0")
	got := n.told(subscriber.WaitLines(2))
	if got[0].Meta["source"] != "The porch" || got[0].Key != "door" || time.Until(*got[0].Expires).Round(time.Hour) != 24*time.Hour ||
		got[1].Name != "shut.xml" || !slices.Equal(got[1].Replaces, []string{first.ID}) || got[1].Author != got[0].Author {
		t.Fatalf("got %+v", got)
	}
	n.finds("stranger.xml current, shut.xml current", "/door")
	n.finds("past.xml expired, stranger.xml current, shut.xml current, open.xml replaced", "--all", "--since", "1d")
	n.finds("past.xml expired", "--all", "--limit", "1")
	n.finds("", "/window")
	n.contains(n.run(0, "catalogue").Stdout(), "The porch", "door")

	n.contains(n.run(2, "withdraw", first.ID, "--data", "stranger").Stderr(), "only its author")
	n.contains(n.run(2, "withdraw", "--key", "dor").Stderr(), "no kept document")
	n.contains(n.run(2, "withdraw", "door").Stderr(), "not a document's id")
	n.run(0, "withdraw", "--key", "door")
	if last := n.told(subscriber.WaitLines(3))[2]; last.State != "withdrawn" || !slices.Equal(last.Replaces, []string{got[1].ID}) || !strings.HasPrefix(last.Title, "Withdrawn: ") {
		t.Errorf("the withdrawal is %+v", last)
	}
	n.finds("past.xml expired, stranger.xml current", "--all")

	n.subscribe("/doors").WaitText("hint: no kept document has the root element <doors>")
	for _, mistake := range [][]string{{"--keep", "7"}, {"--keep", "400d"}, {"--expires", "soon"}, {"--meta", "floor"}, {"--meta", "author=me"}} {
		n.contains(n.run(2, append([]string{"publish", "shut.xml"}, mistake...)...).Stderr(), mistake[0][2:])
	}
}

func TestACancelReachesThoseWhoGotTheWarningAndReadsOnATerminal(t *testing.T) {
	n := newNetwork(t)
	command := n.command("subscribe", "--count", "2", "//geocode[value = '099003']")
	terminal := exec.Command(n.tool("script"), "-qec", fmt.Sprintf("%s subscribe --count 2 \"%s\"", command.Path, command.Args[4]), "/dev/null")
	terminal.Dir, terminal.Env = command.Dir, command.Env
	screen := browsertest.StartCommand(t, terminal)
	screen.WaitText("subscribed")
	n.run(0, "publish", shareddata.Path(t, "cases", "cap-cancel-1.xml"))
	n.finds("cap-cancel-1.xml current")
	n.run(0, "publish", shareddata.Path(t, "cases", "cap-cancel-2.xml"))
	n.ends(screen, 0)
	n.contains(screen.Stdout(), "Flood warning", "Birch County", "Cancelled: Flood warning")
	n.lacks(screen.Stdout(), "<alert")
}

func TestSinceJoinsThePastToWhatIsBeingPublished(t *testing.T) {
	n := newNetwork(t)
	n.keeper("--data", "keeper")
	const total = 2000
	var items strings.Builder
	for i := range total {
		fmt.Fprintf(&items, "<a>%d</a>", i)
	}
	n.write("all.xml", "<all>"+items.String()+"</all>")
	publisher := n.start("publish", "--each", "/all/a", "all.xml")
	publisher.WaitLines(1)
	subscriber := n.start("subscribe", "--json", "--since", "1h", "/all/a")
	n.ends(publisher, 0)
	for i, got := range n.lines(subscriber, total) {
		n.contains(got.Document, fmt.Sprintf("<a>%d</a>", i))
	}
}

func TestTheGatewayHasTheHistory(t *testing.T) {
	g := newNetwork(t).gateway("--alone")
	g.post("old.xml&key=k", "<a/>")
	g.post("new.xml&key=k&meta=source=Here&expires=2h&keep=30d", "<a/>")
	g.post("other.xml", "<b/>")
	for target, want := range map[string]string{"/search?xpath=/a": "[new.xml]", "/search?xpath=/a&all": "[new.xml old.xml]", "/search?limit=1": "[other.xml]", "/search?xpath=/c": "[]"} {
		var names []string
		for text := range strings.Lines(g.text("GET", target, nil, http.StatusOK)) {
			names = append(names, g.parse(text).Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%s gives %v, want %s", target, names, want)
		}
	}
	g.contains(g.answer("GET", "/search?xpath=/a[", nil, http.StatusBadRequest).Error, "column")
	g.contains(g.answer("GET", "/subscribe?xpath=/a&snce=1h", nil, http.StatusBadRequest).Error, `"snce"`)
	g.contains(g.answer("POST", "/publish?kep=0", strings.NewReader("<a/>"), http.StatusBadRequest).Error, `"kep"`)

	stream := g.streamOf("xpath=/a&since=1h", "")
	stream.expect("old.xml")
	g.must(stream.Close())
	stream = g.streamOf("xpath=/a&since=1h", stream.lastID)
	stream.expect("new.xml")
	g.post("live.xml", "<a/>")
	stream.expect("live.xml")
}

func TestTheGatewaySplitsPublishesOnceAndServesAFeed(t *testing.T) {
	g := newNetwork(t).gateway("--alone")
	const feed = `<rss><channel><title>Shop</title><item><title>A &amp; B</title><link>https://example.org/a</link></item><item><title>&lt;C&gt;</title></item></channel></rss>`
	post := func(body string, status int) string {
		return g.text("POST", "/publish?each=//item", strings.NewReader(body), status, "Idempotency-Key: 7")
	}
	if first := post(feed, http.StatusOK); strings.Count(first, `"delivered"`) != 2 || post(feed, http.StatusOK) != first {
		t.Errorf("the answers differ, or the first is not two receipts: %s", first)
	}
	post("<rss><item/></rss>", http.StatusUnprocessableEntity)
	g.contains(post("<rss/>", http.StatusBadRequest), "no element")

	const reader = `import feedparser, sys
first = feedparser.parse(sys.argv[1])
print(first.bozo, first.version, sorted((e.title, e.get("link", "")[:5], e.author) for e in first.entries), feedparser.parse(sys.argv[1], etag=first.etag).status)`
	output, err := exec.Command(g.tool("/usr/bin/python3"), "-c", reader, g.url+"/feed?xpath=//item").CombinedOutput()
	g.contains(fmt.Sprint(string(output), err), `False atom10 [('<C>', 'urn:p', 'Shop'), ('A & B', 'https', 'Shop')] 304`)
	g.contains(g.text("GET", "/metrics", nil, http.StatusOK), "pathcast_peer_history_documents 2", `pathcast_gateway_requests_total{code="422",method="post"} 1`)
}
