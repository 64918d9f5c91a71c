package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

type post struct {
	header http.Header
	body   string
	at     time.Time
}

// webhook answers its first posts with these statuses, and the rest with 200.
func (n network) webhook(statuses ...int) (address string, next func() post) {
	posts, answers := make(chan post, 99), make(chan int, len(statuses))
	for _, status := range statuses {
		answers <- status
	}
	close(answers)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- post{r.Header, string(body), time.Now()}
		w.Header().Set("Retry-After", "3")
		w.WriteHeader(max(<-answers, http.StatusOK))
		_, _ = io.WriteString(w, "about "+r.URL.Path)
	}))
	n.Cleanup(site.Close)
	return site.URL + "/SECRET", func() (p post) {
		n.Helper()
		select {
		case p = <-posts:
		case <-time.After(browsertest.Patience):
			n.Fatal("nothing was posted")
		}
		return p
	}
}

func (p post) field(name string) any {
	var fields map[string]any
	_ = json.Unmarshal([]byte(p.body), &fields)
	return fields[name]
}

func TestValuesStayTextInEveryShape(t *testing.T) {
	n := newNetwork(t)
	nexts := map[string]func() post{}
	for _, shape := range []string{"slack", "discord", "ntfy", "json"} {
		var address string
		address, nexts[shape] = n.webhook()
		n.subscribe("--post", address, "--post-as", shape, "--header", "X-Key: 1", "--text", "**{{{./title}}}** {link} {@n + 1}", "//item[@n > 1]")
	}
	printing := n.start("subscribe", "--text", "{name}: {./title}", "//item[@n > 1]")
	printing.WaitText("subscribed\n")
	n.publish("a.xml", `<a><item n="1"/><item n="2"><title>&lt;!channel> @everyone [x](y) &amp; é&#13;&#10;X-Evil: &#x9b;1</title><link>https://example.org/a_b</link></item></a>`)

	slack, discord, ntfy, whole := nexts["slack"](), nexts["discord"](), nexts["ntfy"](), nexts["json"]()
	for _, pair := range [][2]any{
		{slack.field("text"), "**{&lt;!channel&gt; @everyone [x](y) &amp; é\nX-Evil: \\u009b1}** https://example.org/a_b 3"},
		{slack.field("mrkdwn"), false},
		{discord.field("content"), `**{\<!channel\> \@everyone \[x\]\(y\) & é` + "\n" + `X\-Evil\: \\u009b1}** <https://example.org/a_b> 3`},
		{strings.Contains(discord.body, `"allowed_mentions":{"parse":[]}`), true},
		{ntfy.body, "**{<!channel> @everyone [x](y) & é\nX-Evil: \\u009b1}** https://example.org/a_b 3"},
		{ntfy.header.Get("X-Evil") + ntfy.header.Get("X-Key") + ntfy.header.Get("X-Click"), "1https://example.org/a_b"},
		{strings.HasPrefix(ntfy.header.Get("X-Title"), "=?UTF-8?b?"), true},
		{whole.field("name"), "a.xml"},
		{whole.header.Get("Idempotency-Key"), whole.field("id")},
		{printing.WaitLines(1)[0], `a.xml: <!channel> @everyone [x](y) & é X-Evil: \u009b1`},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
	n.publish("long.xml", `<item n="2"><title>`+strings.Repeat("*é", 9000)+`</title></item>`)
	if content, _ := nexts["discord"]().field("content").(string); len(content) > 2000 || !strings.HasSuffix(content, "…}**  3") {
		t.Errorf("a long one is %q", content)
	}
}

func TestWhatIsRefusedIsSetAsideAndBlocksNothing(t *testing.T) {
	n := newNetwork(t)
	address, next := n.webhook(http.StatusTooManyRequests, http.StatusOK, http.StatusBadRequest)
	posting := n.subscribe("--data", "d", "--post", address, "--count", "3", "/a")
	running := n.subscribe("--exec", "grep -qv bad", "--retries", "1", "/a")
	n.write("in/1.xml", "<a/>")
	n.write("in/2.xml", "<a>bad</a>")
	n.write("in/3.xml", "<a/>")
	n.run(0, "publish", "in")
	if first, again := next(), next(); again.at.Sub(first.at) < 3*time.Second || next().field("name") != "2.xml" || next().field("name") != "3.xml" {
		t.Error("Retry-After was not obeyed, or the order was not kept")
	}
	n.ends(posting, 2)
	n.contains(posting.Stderr(), "answered 400", "set aside as d/set-aside/2.xml")
	n.lacks(posting.Stderr(), "SECRET")
	n.prints(running, "1.xml", "2.xml", "3.xml")
	n.contains(n.read("d/set-aside/2.xml")+n.read(".state/pathcast/set-aside/2.xml"), "<a>bad</a><a>bad</a>")
}

func TestTheExampleOfACIStep(t *testing.T) {
	n := newNetwork(t)
	address, next := n.webhook()
	n.write("green.xml", "<testsuite><testcase/></testsuite>")
	n.write("red.xml", `<testsuite><testcase name="sums"><failure message="1 &lt; 2"/></testcase><testcase/></testsuite>`)
	script := func(name string, args ...string) *browsertest.Process {
		cmd := exec.Command(filepath.Join(shareddata.Checkout(t), "examples", "ci", name), args...)
		cmd.Dir, cmd.Env = n.dir, slices.Concat(n.command().Env, []string{"WEBHOOK=" + address, "PATH=" + filepath.Dir(browsertest.Binary(t))})
		return browsertest.StartCommand(t, cmd)
	}
	script("post-failures", "--post-as", "slack").WaitText("subscribed\n")
	n.ends(script("publish-failures", "green.xml", "red.xml"), 0)
	if got := next().field("text"); got != "CI: sums failed: 1 &lt; 2" {
		t.Errorf("it posts %q", got)
	}
}

func TestJSONIsPublishedOnlyByItself(t *testing.T) {
	n := newNetwork(t)
	const order = "{ \"order\": {\"who\": \"O'Brien\", \"id\": 12345678901234567891} }\n"
	subscriber := n.subscribe("--out", "out", "--var", "who=O'Brien", "//order[who = $who]")
	n.write("in/secrets.json", order)
	n.write("in/misnamed.xml", order)
	n.write("broken.json", "{\n  \"a\": ,\n}")
	n.contains(n.run(2, "publish", "in", "broken.json").Stderr(), "secrets.json: skipped", "misnamed.xml: this is JSON", "line 2, column 8")
	n.counts(n.publish("order.json", order), 1, 0)
	n.run(0, "match", "-e", "/json/order[id = '12345678901234567891']", "order.json")
	n.gateway().request("POST", "/publish", strings.NewReader(order), http.StatusOK, "Content-Type: application/json; charset=utf-8")
	n.prints(subscriber, "order.json", "document.json")
	n.contains(subscriber.Stdout(), `"data":{"order":{"who":"O'Brien","id":12345678901234567891}}`)
	if n.read("out/order.json") != order || n.read("out/document.json") != order {
		t.Error("the bytes have changed")
	}
	n.finds("document.json current, order.json current", "//who[mentions(., 'brien')]")
}
