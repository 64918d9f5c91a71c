package page

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	bt "example.com/pathcast/internal/harness/browsertest"
)

var errNotAsked = errors.New("the page has not asked")

// answer does something that makes the page ask whether to leave, and answers.
func (u *user) answer(leave bool, act func()) {
	u.t.Helper()
	asked := chromedp.Events(u.Context(), page.JavascriptDialogOpening)
	answered := make(chan error, 1)
	go func() {
		for range asked {
			_, err := chromedp.Call(u.Context(), page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: leave})
			answered <- err
			return
		}
	}()
	act()
	bt.Eventually(u.t, func() error {
		select {
		case err := <-answered:
			return err
		default:
			return errNotAsked
		}
	})
}

func (u *user) waitAddress(want string) {
	u.t.Helper()
	u.WaitFor(fmt.Sprintf(`location.href.replace(/#$/, "") === %q`, want))
}

func TestTheAddressAndTheNetworkAgree(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	friend := newUser(t, browser.NewProfile(), laptop).join(server.URL)
	friend.subscribe("/a")
	u := newUser(t, browser, laptop).join(server.URL + "#earlier")
	u.Run(`location.hash = ""`)
	u.waitStatus("1 other peer")

	// A file that is slow to read is a reason to ask before leaving.
	u.Run(`{
		const released = new Promise((resolve) => { window.release = resolve }), read = Blob.prototype.arrayBuffer;
		File.prototype.arrayBuffer = function () { return released.then(() => read.call(this)) };
	}`)
	u.publish("slow.xml", "<a/>", "pending")
	for _, way := range []struct {
		name string
		act  func()
	}{
		{"Go private", func() { u.push("Go private") }},
		{"Back", func() { u.Run("history.back()") }},
		{"an edited fragment", func() { u.Run(`location.hash = "edited"`) }},
		{"a Share link of another network", func() { u.Run(`location.hash = "other&xpath=%2Fb"`) }},
		{"a damaged link", func() { u.Run(`location.hash = "dam aged"`) }},
		{"another look-ahead", func() { u.Run(`setTimeout(() => { location.search = "lookahead=3" })`) }},
	} {
		t.Log("staying after", way.name)
		u.answer(false, way.act)
		u.waitAddress(server.URL)
	}
	u.Run(`location.hash = "&xpath=%2Fb"`) // of this network, so there is nothing to ask
	u.waitPageText("Someone has shared this subscription")
	u.waitAddress(server.URL)
	u.Run("release()")
	friend.list("Notifications").WaitItem("slow.xml")

	u.Run(`File.prototype.arrayBuffer = () => new Promise(() => {}); null`)
	u.publish("stuck.xml", "<a/>", "pending")
	u.answer(true, func() { u.Run(`location.hash = "other&xpath=%2Fc&name=Cs&ns=p%3Durn%3Ap"`) })
	u.waitAddress(server.URL + "#other")
	u.waitStatus("Connected · alone")
	u.push("Subscribe")
	u.list("Subscriptions").WaitItem("Cs", "/c", "Active")

	t.Log("a stored subscription under another look-ahead")
	u.Navigate(server.URL + "?lookahead=0#other")
	u.list("Subscriptions").WaitItem("/c", "Active")
	friend.join(bt.EvalOn[string](u.Find("link", "Open a second tab"), "e => e.href"))
	friend.waitStatus("1 other peer")
	friend.publish("c.xml", "<c/>", "delivered to 1")

	t.Log("a new start that does not come")
	u.Run(`{
		navigation.addEventListener("navigate", (event) => event.navigationType === "reload" && event.preventDefault());
		location.hash = "elsewhere";
	}`)
	u.waitPageText("The address has changed")
	friend.waitStatus("Connected · alone")
	u.publish("late.xml", "<c/>", "not published")
	if footer := u.Find("contentinfo", "").Text(); strings.Contains(footer, "network") {
		t.Errorf("a tab that has left still says %q", footer)
	}
	u.look("moved")
}
