package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
	"example.com/pathcast/nfa/xmldoc"
)

type gateway struct {
	network
	process *browsertest.Process
	url     string
}

func (n network) gateway(args ...string) gateway {
	n.Helper()
	p := n.keeper(append([]string{"--http", "127.0.0.1:0"}, args...)...)
	p.WaitText("gateway at ")
	return gateway{n, p, regexp.MustCompile(`http://\S+`).FindString(p.Stderr())}
}

// request takes headers as "Name: value".
func (g gateway) request(method, target string, body io.Reader, wantStatus int, headers ...string) io.ReadCloser {
	g.Helper()
	ctx, cancel := context.WithTimeout(g.Context(), browsertest.Patience)
	g.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, g.url+target, body)
	g.must(err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := new(http.Transport).RoundTrip(request)
	g.must(err)
	if response.StatusCode != wantStatus {
		g.Fatalf("%s %s: %s, want %d", method, target, response.Status, wantStatus)
	}
	return response.Body
}

func (g gateway) answer(method, target string, body io.Reader, wantStatus int, headers ...string) line {
	g.Helper()
	return g.parse(g.text(method, target, body, wantStatus, headers...))
}

func (g gateway) text(method, target string, body io.Reader, wantStatus int, headers ...string) string {
	g.Helper()
	text, err := io.ReadAll(g.request(method, target, body, wantStatus, headers...))
	g.must(err)
	return string(text)
}

func (g gateway) post(name, document string) line {
	g.Helper()
	return g.answer("POST", "/publish?name="+name, strings.NewReader(document), http.StatusOK)
}

type eventStream struct {
	gateway
	io.Closer
	lines  *bufio.Scanner
	lastID string
}

func (g gateway) stream(xpath, lastID string) *eventStream {
	g.Helper()
	return g.streamOf("xpath="+url.QueryEscape(xpath), lastID)
}

func (g gateway) streamOf(parameters, lastID string) *eventStream {
	g.Helper()
	body := g.request("GET", "/subscribe?"+parameters, nil, http.StatusOK, "Last-Event-ID: "+lastID)
	return &eventStream{gateway: g, Closer: body, lines: bufio.NewScanner(body)}
}

// until reads to a field, and notes ids on the way.
func (s *eventStream) until(field string) string {
	s.Helper()
	for s.lines.Scan() {
		name, value, _ := strings.Cut(s.lines.Text(), ": ")
		if name == "id" {
			s.lastID = value
		}
		if name == field {
			return value
		}
	}
	s.Fatalf("the stream ended: %v", s.lines.Err())
	return ""
}

func (s *eventStream) expect(names ...string) {
	s.Helper()
	for _, name := range names {
		if data := s.until("data"); s.parse(data).Name != name {
			s.Fatalf("got %s, want %s", data, name)
		}
	}
}

func TestCurlPublishesAndSubscribes(t *testing.T) {
	n := newNetwork(t)
	curl, g := n.tool("curl"), n.gateway()
	subscriber := n.subscribe("/alert")
	stream := browsertest.StartCommand(t, exec.Command(curl, "--noproxy", "*", "-NG", "--data-urlencode", "xpath=/alert[level > 1]", g.url+"/subscribe"))
	stream.WaitText(": subscribed")

	n.write("alert.xml", "<alert><level>2</level></alert>")
	publisher := browsertest.StartCommand(t, exec.Command(curl, "--noproxy", "*", "--data-binary", "@"+n.dir+"/alert.xml", g.url+"/publish?name=by-curl.xml"))
	n.ends(publisher, 0)
	n.counts(n.prints(publisher, "by-curl.xml")[0], 2, 0)
	n.prints(subscriber, "by-curl.xml")
	n.publish("by-cli.xml", "<alert><level>3</level></alert>")
	stream.WaitText("<level>3</level>")
	n.contains(stream.Stdout(), `"name":"by-curl.xml"`, `"matched":["/alert[level > 1]"]`)
	n.interrupt(g.process)
	n.ends(stream, 0)
}

func TestTheGatewayRefusesWithACause(t *testing.T) {
	g := newNetwork(t).gateway()
	if got := g.answer("POST", "/publish", strings.NewReader("<a>\n <b></a>"), 400); got.Line != 2 || got.Column != 5 || !strings.Contains(got.Cause, "<b>") {
		t.Errorf("got %+v", got)
	}
	huge := strings.Repeat(" ", xmldoc.MaxSize) + "<a/>"
	g.contains(g.answer("POST", "/publish", strings.NewReader(huge), 413).Error, "16 MiB")
	g.contains(g.answer("POST", "/publish", io.MultiReader(strings.NewReader(huge)), 413).Error, "16 MiB") // of unknown length
	g.contains(g.answer("GET", "/subscribe?xpath=/a[", nil, 400).Error, "column")
	g.contains(g.answer("GET", "/subscribe", nil, 400).Error, "xpath")
	g.answer("POST", "/publish", strings.NewReader("<a/>"), 403, "Origin: https://site.example")
}

func TestAGatewayThatHasMetNobodyPublishesNothing(t *testing.T) {
	n := newNetwork(t)
	g := n.gateway()
	g.contains(g.answer("POST", "/publish?name=refused.xml", strings.NewReader("<a/>"), 503).Error, "secret", "--alone")
	subscriber := n.subscribe("/a")
	g.post("taken.xml", "<a/>")
	n.prints(subscriber, "taken.xml")
	n.interrupt(subscriber)
	g.counts(g.post("after.xml", "<a/>"), 0, 0)
}

func TestAStreamIsToldOfADocumentThatItsQueryCouldNotDecide(t *testing.T) {
	g := newNetwork(t).gateway()
	costly, other := g.stream("//a[. = preceding::a]", ""), g.stream("/b", "")
	var elements strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&elements, "<a>%d</a>", i)
	}
	g.post("long.xml", "<all>"+elements.String()+"</all>")
	g.post("b.xml", "<b><a/><a/></b>")
	g.contains(costly.until("data"), `{"gap":{"reason":"undecided"`)
	other.expect("b.xml")
}

func TestATokenOpensTheGatewayToOtherMachines(t *testing.T) {
	g := newNetwork(t).gateway("--http", netns.Address+":0", "--token", "key", "--alone")
	g.answer("POST", "/publish", strings.NewReader("<a/>"), 401)
	g.answer("POST", "/publish", strings.NewReader("<a/>"), 200, "Authorization: Bearer key")
}

func TestADroppedStreamResumes(t *testing.T) {
	n := newNetwork(t)
	g := n.gateway("--data", "d")
	other, stream := g.stream("/b", ""), g.stream("/a", "")
	stream.until("id") // it drops before its first event
	n.must(stream.Close())
	g.post("1.xml", "<a/>")
	g.post("other.xml", "<b/>")
	g.post("2.xml", "<a/>")
	other.expect("other.xml")

	stream = g.stream("/a", stream.lastID)
	stream.expect("1.xml")
	stream = g.stream("/a", stream.lastID)
	stream.expect("2.xml")

	g.post("3.xml", "<a/>")
	g.process.Kill()
	g = n.gateway("--data", "d")
	g.post("4.xml", "<a/>")
	stream, fresh := g.stream("/a", stream.lastID), g.stream("/a", "")
	g.post("5.xml", "<a/>")
	stream.expect("3.xml", "4.xml", "5.xml")
	fresh.expect("5.xml")
}

func TestEventSourceResumesAStreamThatWasCutBeforeItsFirstDocument(t *testing.T) {
	g := newNetwork(t).gateway()
	if _, err := os.Stat(filepath.Join(shareddata.Checkout(t), "node_modules", "eventsource")); err != nil {
		shareddata.Unavailable(t, "eventsource is not installed; run npm ci")
	}
	cmd := exec.Command(g.tool("node"), "testdata/listen.mjs", g.url+"/subscribe?xpath=/a")
	reconnect, err := cmd.StdinPipe()
	g.must(err)
	client := browsertest.StartCommand(t, cmd)
	client.WaitText("cut")
	g.post("meanwhile.xml", "<a/>")
	g.must(reconnect.Close())
	g.prints(client, "meanwhile.xml")
	g.post("later.xml", "<a/>")
	g.prints(client, "meanwhile.xml", "later.xml")
}

func TestAStreamResumesFromHistoryAfterItsSubscriptionHasEnded(t *testing.T) {
	g := newNetwork(t).gateway("--linger", "1ms", "--alone")
	g.post("before.xml", "<a/>")
	stream := g.stream("/a", "")
	g.post("had.xml", "<a/>")
	stream.expect("had.xml")
	g.must(stream.Close())
	var missed []string
	browsertest.Eventually(t, func() error {
		if missed = append(missed, "missed.xml"); g.post("missed.xml", "<a/>").Delivered > 0 {
			return io.ErrNoProgress
		}
		return nil
	})
	stream = g.stream("/a", stream.lastID)
	stream.expect(missed...)
	g.post("next.xml", "<a/>")
	stream.expect("next.xml")

	for _, tooOld := range []string{"0123456789abcdef-7", "0123456789abcdef-7-1000"} {
		g.contains(g.stream("/b", tooOld).until("data"), `{"gap":{"reason":"expired"`)
	}
}

func TestAStreamGetsFromHistoryWhatTheInboxDropped(t *testing.T) {
	g := newNetwork(t).gateway()
	stream := g.stream("/a", "")
	stream.until("id")
	g.must(stream.Close())
	g.post("dropped.xml", "<a/>")
	large := g.stream("/large", "")
	large.lines.Buffer(nil, 2*xmldoc.MaxSize)
	for range 4 { // without --data the inbox keeps 32 MiB
		g.post("large.xml", "<large>"+strings.Repeat(" ", 11<<20)+"</large>")
		large.expect("large.xml")
	}
	g.post("kept.xml", "<a/>")
	stream = g.stream("/a", stream.lastID)
	stream.expect("dropped.xml", "kept.xml")
	g.post("next.xml", "<a/>")
	stream.expect("next.xml")
}

func TestTheGatewayReadsRequestsAsPeopleSendThem(t *testing.T) {
	g := newNetwork(t).gateway()
	stream := g.stream("/a[. = 'é']", "")
	for charset, document := range map[string]string{
		"utf-8":      `<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>`,
		"ISO-8859-1": "<a>\xe9</a>",
	} {
		g.counts(g.answer("POST", "/publish", strings.NewReader(document), 200, "Content-Type: text/xml; charset="+charset), 1, 0)
		stream.expect("document.xml")
	}
	g.contains(g.answer("POST", "/publish", strings.NewReader("<a>\xe9</a>"), 400, "Content-Type: text/xml; charset=utf-8").Cause, "Content-Type")
	g.contains(g.answer("POST", "/publish", strings.NewReader("--x"), 415, "Content-Type: multipart/form-data; boundary=x").Error, "--data-binary")

	quoted := g.request("GET", "/subscribe?xpath=/p:b&ns="+url.QueryEscape(`p="urn:p"`), nil, 200)
	defer quoted.Close()
	g.counts(g.post("b.xml", `<b xmlns="urn:p"/>`), 1, 0)
	g.contains(g.answer("GET", "/subscribe?xpath=/p:b&ns=p=urn:a&ns=p=urn:b", nil, 400).Error, "to both")
}
