package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

// host returns the owner's network, and the host as a gateway.
func (n network) host(address string, args ...string) (network, gateway) {
	n.Helper()
	cmd := n.command(append([]string{"host", "--data", filepath.Join(n.dir, "club"), "--listen", address, "--name", "Olga"}, args...)...)
	cmd.Dir = "" // this build finds the page in the checkout
	p := browsertest.StartCommand(n, cmd)
	owner := n.withLink(p.WaitLines(1)[0])
	return owner, gateway{owner, p, "http://" + address + "/api"}
}

func (n network) output(args ...string) string {
	n.Helper()
	return strings.TrimSpace(n.run(0, args...).Stdout())
}

func (n network) invite(args ...string) network {
	n.Helper()
	return n.withLink(n.output(append([]string{"invite"}, args...)...))
}

func TestAGroupFromOneCommand(t *testing.T) {
	n := newNetwork(t)
	address := browsertest.FreeAddress(t, "127.0.0.1")
	n.write("drop/old.xml", "<old/>")
	owner, g := n.host(address, "--watch", filepath.Join(n.dir, "drop"), "--every", "200ms")
	ann, pat := owner.invite("Ann"), owner.invite("Pat", "--role", "publisher")
	n.contains(ann.output("members", "--json"), `{"name":"Ann","role":"reader"}`, `{"name":"Olga","role":"admin"`, `{"name":"Pat","role":"publisher"}`)
	n.contains(n.withLink("http://"+address).run(2, "subscribe", "/a").Stderr(), "only for its group")
	n.contains(n.withLink(strings.Split(ann.link, "&")[0]).run(2, "subscribe", "/a").Stderr(), "personal link")
	n.contains(n.withLink(ann.link[:len(ann.link)-9]).run(2, "subscribe", "/a").Stderr(), "cut short")
	n.contains(pat.run(2, "invite", "Eve").Stderr(), "only an admin")

	subscriber := ann.subscribe("--data", "ann", "/a")
	n.write("drop/feed.xml", "<a/>")
	subscriber.WaitLines(1)
	pat.counts(pat.publish("pat.xml", "<a/>"), 1, 0)
	n.contains(ann.run(2, "publish", "pat.xml").Stderr(), "a reader cannot publish")
	if got := n.told(subscriber.WaitLines(2)); got[0].Author != "host" || got[1].Author != "Pat" {
		t.Errorf("got %+v", got)
	}
	ann.finds("pat.xml current", "/a[meta('author') = 'Pat']")

	n.interrupt(subscriber)
	leaver := pat.subscribe("/a")
	owner.run(0, "remove", "pat")
	n.ends(leaver, 2)
	n.contains(leaver.Stderr(), "removed")
	g.process.Kill()
	again, _ := n.host(address)
	if again.link != owner.link {
		t.Error("the owner has another link")
	}
	owner.publish("later.xml", "<a/>")
	for _, command := range [][]string{{"publish", "pat.xml", "--no-data"}, {"search"}, {"subscribe", "/a"}} {
		refused := pat.run(2, command...)
		n.contains(refused.Stderr(), "removed")
		n.lacks(refused.Stdout(), "later.xml")
	}
	n.prints(ann.subscribe("--data", "ann"), "later.xml")
}

func TestTokensCarryTheirPersonsRole(t *testing.T) {
	owner, g := newNetwork(t).host(browsertest.FreeAddress(t, "127.0.0.1"))
	pat := owner.invite("Pat", "--role", "publisher")
	token, readOnly := pat.output("token", "nightly"), pat.output("token", "reader", "--read-only")
	post := func(token string, status int) {
		t.Helper()
		g.request("POST", "/publish?name=report.xml", strings.NewReader("<a><title>Nightly</title></a>"), status, "Authorization: Bearer "+token)
	}
	post("", http.StatusUnauthorized)
	post(token+"x", http.StatusUnauthorized)
	post(strings.TrimSuffix(readOnly, ".read"), http.StatusUnauthorized)
	post(readOnly, http.StatusForbidden)
	post(token, http.StatusOK)
	owner.finds("report.xml current", "/a[meta('author') = 'Pat']")
	g.request("GET", "/feed?token="+token, nil, http.StatusUnauthorized)
	g.contains(g.text("GET", "/feed?token="+readOnly, nil, http.StatusOK), "<title>Nightly</title>", "<name>Pat</name>")
	g.request("GET", "/feeds", nil, http.StatusForbidden, "Authorization: Bearer "+token)

	owner.run(0, "role", "Pat", "reader")
	post(token, http.StatusForbidden)
	pat.run(0, "token", "--revoke", "nightly")
	post(token, http.StatusUnauthorized)
	g.lacks(pat.output("token"), "nightly")
	stream := g.request("GET", "/subscribe?xpath=/a&token="+readOnly, nil, http.StatusOK)
	owner.run(0, "remove", "Pat")
	_, err := io.ReadAll(stream)
	g.must(err)
	g.request("GET", "/search?token="+readOnly, nil, http.StatusUnauthorized)
}

func TestAdminsAddFeedsThatCannotReachPrivateAddresses(t *testing.T) {
	n := newNetwork(t)
	polls := make(chan string, 100)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		polls <- r.URL.Path
		_, _ = io.WriteString(w, "<rss><channel><title>News</title></channel></rss>")
	}))
	defer site.Close()
	address := browsertest.FreeAddress(t, "127.0.0.1")
	owner, g := n.host(address, "--watch", site.URL+"/KEY")
	admin := "Authorization: Bearer " + owner.output("token", "test")
	type feed struct{ ID, Title, Error, LastPoll string }
	polled := func() (feeds []feed) {
		browsertest.Eventually(t, func() error {
			list := g.text("GET", "/feeds", nil, http.StatusOK, admin)
			g.lacks(list, "KEY")
			if g.must(json.Unmarshal([]byte(list), &feeds)); feeds[0].LastPoll == "" || feeds[len(feeds)-1].LastPoll == "" {
				return io.ErrNoProgress
			}
			return nil
		})
		return feeds
	}
	g.request("POST", "/feeds", strings.NewReader(n.dir), http.StatusBadRequest, admin)
	g.request("POST", "/feeds", strings.NewReader(`<opml><body><outline xmlUrl="`+site.URL+`/added"/></body></opml>`), http.StatusOK, admin)
	if feeds := polled(); feeds[0].Title != "News" || !strings.Contains(feeds[1].Error, "private") || <-polls != "/KEY" || len(polls) > 0 {
		t.Fatalf("got %+v", feeds)
	}
	n.interrupt(g.process)
	_, g = n.host(address, "--allow-private-feeds")
	feeds := polled()
	if len(feeds) != 1 || feeds[0].Title != "News" {
		t.Fatalf("got %+v", feeds)
	}
	g.contains(g.text("DELETE", "/feeds/"+feeds[0].ID, nil, http.StatusOK, admin), "[]")
}
