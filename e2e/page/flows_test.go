package page

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
)

// Every flow runs twice: in the easiest setting, and in the hardest on every count.
var settings = []setting{
	laptop,
	{name: "phone", host: netns.Address, width: 360, height: 740, scheme: "dark", keyboard: true},
}

// A visit is one user's time on the page, with a friend on another device.
type visit struct {
	*user
	friend  *user
	browser *bt.Browser
	server  *bt.Server
}

var flows = []struct {
	name string
	run  func(*visit)
}{
	{"first minute", (*visit).firstMinute},
	{"invitation", (*visit).invitation},
	{"mistakes", (*visit).mistakes},
	{"keywords", (*visit).keywords},
	{"building", (*visit).building},
	{"words", (*visit).words},
	{"recipes", (*visit).recipes},
	{"managing", (*visit).managing},
	{"editing", (*visit).editing},
	{"repeats", (*visit).repeats},
	{"publishing", (*visit).publishing},
	{"feeds", (*visit).feeds},
	{"reading", (*visit).reading},
	{"cards", (*visit).cards},
	{"hostile text", (*visit).hostileText},
	{"map", (*visit).mapping},
	{"system alerts", (*visit).systemAlerts},
	{"going private", (*visit).goingPrivate},
}

// TestFlows follows one visit in each setting, because tabs are slow to start.
// Each flow begins with no subscriptions, and with the inbox that the last one left.
func TestFlows(t *testing.T) {
	t.Parallel()
	for _, s := range settings {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			v := &visit{browser: bt.Launch(t), server: bt.ServeOn(t, s.host)}
			v.user = newUser(t, v.browser, s).join(v.server.URL)
			v.friend = newUser(t, v.browser.NewProfile(), laptop)
			for _, flow := range flows {
				passed := t.Run(flow.name, func(t *testing.T) {
					v.lend(t)
					v.friend.lend(t)
					flow.run(v)
				})
				if !passed { // so that one failure does not hide the next
					v.photograph("failed-" + flow.name)
					v.Reload()
					v.waitStatus("Connected")
				}
				v.cancelAll()
				v.friend.cancelAll()
			}
			for _, message := range v.ConsoleErrors() {
				t.Errorf("the console has an error: %s", message)
			}
		})
	}
}

func (v *visit) firstMinute() {
	v.waitPageText("Nobody else is here yet")
	v.look("empty")
	for _, names := range [][2]string{
		{"button", "Subscribe"}, {"textbox", "XPath"}, {"list", "Subscriptions"}, {"list", "Published"}, {"list", "Notifications"},
		{"textbox", "Keywords"}, {"button", "Follow"}, {"searchbox", "Search"},
	} {
		equal(v.t, "the number of "+names[0]+"s named "+names[1], len(v.FindAll(names[0], names[1])), 1)
	}

	v.push("Send the example")
	v.waitPageText("Nobody follows the example yet")
	equal(v.t, "the number of ticked steps", len(v.texts(".steps .done")), 0)
	v.push("Follow the example")
	v.push("Send the example")
	v.list("Notifications").WaitItem("example-alert.xml", "hail and strong wind", "Storms in Exampleton", "this tab")
	v.list("Published").WaitItem("example-alert.xml", "delivered to 1", "alone")
	v.waitTexts("head title", "(1) Pathcast")
	v.look("example")
	if top := bt.EvalOn[float64](v.list("Notifications"), "e => e.getBoundingClientRect().top + scrollY"); top > float64(v.height)*2/3 {
		v.t.Errorf("the inbox starts %v px down", top)
	}

	// A stranger has an example of their own.
	v.friend.join(v.server.URL)
	v.friend.subscribe("//alert")
	v.friend.push("Follow the example")
	v.friend.push("Send the example")
	v.friend.list("Published").WaitItem("example-alert.xml", "delivered to 1")

	v.friend.Navigate(v.server.URL + "healthz")
	v.friend.join(bt.EvalOn[string](v.Find("link", "Open a second tab"), "e => e.href"))
	v.friend.waitPageText("This is the second tab")
	v.friend.push("Send the example")
	v.friend.waitPageText("It has arrived in the first tab")
	v.waitItems("Notifications", 2)
	v.waitPageText("That one came from the other tab")
	equal(v.t, "the number of ticked steps", len(v.texts(".steps .done")), 3)
	v.push("Hide the introduction")
}

func (v *visit) invitation() {
	v.push("Invite")
	v.Find("image", "QR code of the link")
	equal(v.t, "the link", v.value("Link"), v.server.URL)
	warned := strings.Contains(v.Find("dialog", "Invite others").Text(), "Nobody else can open a localhost link")
	equal(v.t, "the localhost warning", warned, v.host == "127.0.0.1")
	v.push("Copy")
	v.waitTexts("#toast", "Link copied.")
	v.look("invite")
	v.closeDialog()
}

func (v *visit) mapping() {
	v.subscribe("/a/b/c/d/e")
	v.subscribe("//x/y")
	v.friend.publish("deep.xml", "<a><b><c><d><e/></d></c></b></a>", "delivered to 1")
	v.publish("mine.xml", "<a><b><c><d><e/></d></c></b></a>", "delivered to 1")
	v.push("Map")
	v.Find("image", "The ring: this tab, 1 peer in its leaf set, 1 in its routing table")
	v.Find("region", "Path of the last publish").WaitText("/a/b/c/d/e")
	v.Find("region", "Fragments held in this tab").WaitText("/a/b/c")
	v.waitTexts(".state.visited:not(button)", "/e1")
	v.look("map")

	search := v.Find("searchbox", "Find a state")
	v.tabTo(search)
	search.Fill("//x")
	v.waitTexts(".state", "start", "//x", "/y1")
	v.push("//x")
	v.waitTexts(".state", "start", "//x+1")
	v.tabTo(search)
	v.Press(kb.Escape) // which empties the field
	v.closeDialog()

	v.cancelAll()
	v.push("Map")
	v.waitTexts(".state", "start")
	v.closeDialog()
}

func (v *visit) goingPrivate() {
	v.push("Go private")
	v.WaitFor(`document.querySelector("footer").textContent.includes("A private network")`)
	v.waitStatus("Connected · alone")
	link := bt.Eval[string](v.Tab, "location.href")
	if _, secret, _ := strings.Cut(link, "#"); len(secret) != 22 {
		v.t.Errorf("%s has no secret of 128 bits", link)
	}
	v.waitItems("Notifications", 0)
	v.friend.waitStatus("Connected · alone")
	v.friend.Run("link => { location.href = link }", link) // only the fragment differs
	v.waitStatus("1 other peer")

	v.push("Networks")
	v.look("networks")
	v.answer(false, func() { v.push("New private link") })
	v.waitAddress(link)
	v.activate(v.Find("link", "The open network"))
	v.waitPageText("Last time you were in a private one")
	v.look("open-again")
	v.activate(v.Find("link", "Return to it"))
	v.WaitFor(`document.querySelector("footer").textContent.includes("A private network")`)
	v.waitAddress(link)
}
