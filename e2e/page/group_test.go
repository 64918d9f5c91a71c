package page

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	bt "example.com/pathcast/internal/harness/browsertest"
)

var phone = setting{name: "phone", width: 360, height: 740, scheme: "dark", keyboard: true}

// host returns the owner's link, and the address of the page.
func host(t *testing.T, args ...string) (owner, page string) {
	address := bt.FreeAddress(t, "127.0.0.1")
	args = append([]string{"host", "--data", t.TempDir(), "--listen", address, "--name", "Olga"}, args...)
	return bt.Start(t, args...).WaitLines(1)[0], "http://" + address + "/"
}

// shownLink takes the link out of its dialog.
func (u *user) shownLink() string {
	u.t.Helper()
	u.Find("image", "QR code of the link")
	defer u.closeDialog()
	return u.value("Link")
}

func (u *user) inviteMember(name, role string) string {
	u.t.Helper()
	u.fill("New member’s name", name)
	u.choose("New member’s role", role)
	u.push("Make a link")
	return u.shownLink()
}

func (u *user) waitNoKeyInAddress() {
	u.t.Helper()
	u.WaitFor(`location.hash.startsWith("#group.") && !location.href.includes("key")`)
}

func TestFromOneCommandToAnInvitedPhone(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:cap="urn:oasis:names:tc:emergency:cap:1.2">
			<title>River Watch</title><entry><id>1</id><title>Flood in the meadows</title><cap:event>Flood</cap:event><cap:status>Actual</cap:status>
			<cap:severity>Severe</cap:severity><cap:expires>`+time.Now().AddDate(1, 0, 0).Format(time.DateOnly)+`T00:00:00Z</cap:expires></entry></feed>`)
	}))
	t.Cleanup(site.Close)
	link, page := host(t, "--allow-private-feeds")
	browser := bt.Launch(t)
	owner := newUser(t, browser, laptop).join(link)
	owner.waitNoKeyInAddress()
	annsLink, patsLink := owner.inviteMember("Ann", "Reader"), owner.inviteMember("Pat", "Publisher")
	owner.fill("New member’s name", " ann")
	owner.push("Make a link")
	owner.waitTexts("#toast", "Ann is a member already. Choose another name, or New link beside that one.")
	owner.look("members")

	t.Log("a reader follows, and an admin adds the feed")
	annsPhone := browser.NewProfile()
	ann := newUser(t, annsPhone, phone).join(annsLink)
	ann.waitTexts("#members li", "Ann (you)Reader", "OlgaOwner", "PatPublisher")
	equal(t, "a reader's ways to publish", len(ann.FindAll("button", "Publish XML files")), 0)
	ann.fill("Keywords", "flood")
	ann.push("Follow")
	ann.activate(ann.item("Subscriptions", "flood", "Active").Find("button", "Share"))
	equal(t, "whether Share gives the key away", strings.Contains(ann.shownLink(), "key="), false)
	owner.push("Feeds")
	owner.fill("A feed’s or a site’s address", "ftp://example.org")
	owner.push("Add")
	owner.WaitFor(`document.querySelector("#feeds-feedback").textContent.includes("http")`)
	owner.pick("Import OPML", writeFile(t, t.TempDir(), "list.opml", fmt.Sprintf(`<opml><body><outline xmlUrl="%s"/></body></opml>`, site.URL)))
	owner.list("Watched").WaitItem("River Watch", "last polled")
	owner.look("feeds")
	ann.list("Notifications").WaitItem("Flood in the meadows", "River Watch")
	owner.push("Remove River Watch")
	owner.waitItems("Watched", 0)
	owner.closeDialog()

	t.Log("a member cannot pass for the feed")
	bt.Run(t, "publish", "--network", patsLink, "--no-data", "--meta", "source=River Watch",
		writeFile(t, t.TempDir(), "pat.xml", warning("2", "", "Flood in the cellar", time.Hour)))
	ann.list("Notifications").WaitItem("Flood in the cellar", "Pat, citing River Watch")
	ann.open("Flood in the meadows")
	ann.look("invited")

	t.Log("the plain address leads back to the group")
	ann.Navigate(page + "healthz")
	ann.Navigate(page)
	ann.WaitFor(`document.querySelector("#members")?.textContent.includes("Ann (you)")`)

	t.Log("another device has the same read marks")
	newUser(t, browser.NewProfile(), laptop).join(annsLink).waitTexts("#notifications :not(.unread) > * > * > .heading .headline", "Flood in the meadows")

	t.Log("a new link shuts the old one out, and brings all back on another device")
	owner.answer(true, func() { owner.push("New link for Ann") })
	newLink := owner.shownLink()
	ann.waitPageText("This link is no longer good.")
	ann.look("removed")
	again := newUser(t, browser.NewProfile(), laptop).join(newLink)
	again.list("Subscriptions").WaitItem("flood", "Active")
	again.waitItems("Notifications", 2)
	again.waitTexts("#notifications .unread .headline", "Flood in the cellar")

	t.Log("roles, tokens and removal")
	owner.choose("Role of Ann", "Publisher")
	again.waitPageText("can read what you publish") // which a reader is not shown
	again.publish("ann.xml", "<note/>", "nobody is subscribed")
	again.push("Tokens")
	again.fill("What it is for", "nightly")
	again.push("Make a token")
	again.list("Your tokens").WaitItem("nightly")
	again.look("tokens")
	status := func(token string) int {
		return bt.Eval[int](owner.Tab, `token => fetch("api/search", { headers: { Authorization: "Bearer " + token } }).then(r => r.status)`, token)
	}
	token := again.value("Copy it now: it is not shown again")
	equal(t, "the answer to a token", status(token), http.StatusOK)
	again.push("Revoke nightly")
	again.waitItems("Your tokens", 0)
	equal(t, "the answer to a revoked token", status(token), http.StatusUnauthorized)
	again.closeDialog()
	owner.answer(true, func() { owner.push("Remove Ann") })
	again.waitPageText("This link is no longer good.")
	owner.waitItems("Members", 2)

	stranger := newUser(t, browser.NewProfile(), laptop)
	for _, address := range []string{page, strings.Split(link, "&")[0]} {
		stranger.Navigate(page + "healthz")
		stranger.Navigate(address)
		stranger.waitPageText("This is a group, for its members.")
	}
}

func TestAGroupWithNoHost(t *testing.T) {
	t.Parallel()
	browser := bt.Launch(t)
	owner := newUser(t, browser, laptop).join(bt.Serve(t).URL)
	owner.push("Invite")
	owner.push("Make a group")
	owner.fill("Your name", "Olga")
	owner.push("Make it")
	owner.WaitFor(`document.querySelector("#invite-link")?.value.includes("&key=")`)
	owner.shownLink()
	owner.waitStatus("Connected")
	annsLink := owner.inviteMember("Ann", "Reader")

	t.Log("an admin who tries a member's link stays who they are")
	ann := newUser(t, browser, laptop).join(annsLink)
	ann.subscribe("/note")
	owner.Reload()
	owner.list("Members").WaitItem("Olga (you)")
	owner.waitStatus("1 other peer")
	owner.publish("note.xml", "<note/>", "delivered to 1")
	ann.list("Notifications").WaitItem("note.xml", "Olga")
	ann.push("Networks")
	ann.activate(ann.Find("link", "This group, as Olga"))
	ann.WaitFor(`document.querySelector("#members")?.textContent.includes("Olga (you)")`)
	ann.waitNoKeyInAddress()
}
