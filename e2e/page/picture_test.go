package page

import (
	"path/filepath"
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

// With -screenshots this takes the README's picture, as readme-examples.png.
func TestTheExamplesInTheReadme(t *testing.T) {
	t.Parallel()
	browser, server := bt.Launch(t), bt.Serve(t)
	example := func(name string) string { return filepath.Join(shareddata.Checkout(t), "examples", name) }
	u := newUser(t, browser, setting{name: "readme", width: 1280, height: 880, scheme: "light"}).join(server.URL)
	friend := newUser(t, browser.NewProfile(), laptop).join(server.URL)
	u.push("Hide the introduction")
	for _, s := range [][2]string{
		{"Failed tests", "//testcase[failure or error]"},
		{"Severe alerts", "/alert[status='Actual']/info/severity[.='Severe']"},
	} {
		u.fill("Name (optional)", s[0])
		u.subscribe(s[1])
	}
	friend.subscribe("//item[price < 10]")
	u.fill("Keywords", `ferry, "heat pump"`)
	u.push("Follow")
	u.list("Subscriptions").WaitItem("heat pump", "Active")
	u.Drop(example("offers.xml"))
	u.list("Published").WaitItem("offers.xml", "delivered to 1")
	friend.activate(friend.Find("checkbox", "Send RSS and Atom feeds item by item"))
	friend.Drop(example("news.xml"), example("test-report.xml"), example("siren-test.xml"), example("flood-warning.xml"))
	u.open("flood-warning.xml", "Flood warning for the Alder River").WaitText("Move to higher ground")
	u.waitItems("Notifications", 3)
	u.Run(`document.activeElement.blur()`)
	u.look("examples")
}
