// Command page measures how quickly the page answers input while it is busy. It
// writes its table into docs/performance/page.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/pathcast/bench/internal/figures"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/nfa/xmldoc"
)

var (
	page          = flag.String("page", "../docs/performance/page.md", "the page to update; empty only prints")
	notifications = flag.Int("notifications", 20_000, "how many to put in the inbox")
)

const keyInterval = 40 * time.Millisecond

// The browser's Event Timing gives the time from a key's press until the next
// frame is shown. It leaves out those under 16 ms.
const observer = `
	window.delays = [];
	new PerformanceObserver((list) => {
		for (const { name, duration } of list.getEntries()) if (name === "keydown" || name === "click") delays.push(duration);
	}).observe({ type: "event", durationThreshold: 16 });`

func main() {
	browsertest.Patience = 10 * time.Minute
	browsertest.Program("page", run)
}

type bench struct {
	*browsertest.Tab
	t     *testing.T
	link  string
	table figures.Table
}

func run(t *testing.T) {
	b := &bench{Tab: browsertest.Launch(t).NewTab(), t: t, link: browsertest.Serve(t).URL}
	b.table.Add("while the page", "takes (s)", "key presses", "95% answered within (ms)", "slowest (ms)")
	b.OnLoad(observer)
	b.Navigate(b.link)
	b.Find("status", "Network").WaitText("Connected")
	b.Find("textbox", "XPath").Fill("//item[price < 10]")
	b.click("#submit")
	b.Find("list", "Subscriptions").WaitItem("Active")

	b.measure("is idle", func() { time.Sleep(3 * time.Second) })
	b.largeDocument()
	b.fullInbox()
	must(t, b.table.Put(*page, "input"))
}

func (b *bench) largeDocument() {
	path := filepath.Join(b.t.TempDir(), "large.xml")
	must(b.t, os.WriteFile(path, largeFeed(), 0o644))
	b.measure("publishes 16 MiB to itself", func() {
		b.Drop(path)
		b.waitText("#published", "delivered to 1")
		b.waitText(".headline", "Offer")
	})
	b.measure("receives 16 MiB from another peer", func() {
		browsertest.Run(b.t, "publish", "--network", b.link, path)
		b.WaitFor(`document.title === "(2) Pathcast"`)
		b.waitText(".headline", "Offer")
	})
	b.measure("shows 16 MiB, and goes through 10 matches", func() {
		b.click(".notification summary")
		b.click(".card-actions [aria-expanded]")
		for match := 1; match <= 10; match++ {
			b.waitText(".viewer-tools", fmt.Sprintf("Match %d of", match))
			b.click(".viewer-tools button")
		}
	})
	b.measure("previews a query on a 16 MiB sample", func() {
		b.click(".viewer-tools button:nth-of-type(3)")
		b.waitText("#tree", "price")
		b.click(".tree-row:nth-child(4)")
		b.waitText("#built-feedback", "large.xml")
		b.click("#builder .close")
	})
}

func (b *bench) fullInbox() {
	var feed strings.Builder
	for i := range *notifications {
		fmt.Fprintf(&feed, "<item><title>Offer %d</title><price>%d</price></item>", i, i%10)
	}
	path := filepath.Join(b.t.TempDir(), "small.xml")
	must(b.t, os.WriteFile(path, []byte("<offers>"+feed.String()+"</offers>"), 0o644))
	full := fmt.Sprintf(`document.title === "(%d) Pathcast"`, *notifications+1)
	newest := fmt.Sprintf("Offer %d", *notifications-1)

	b.measure(fmt.Sprintf("receives %d notifications", *notifications), func() {
		browsertest.Run(b.t, "publish", "--network", b.link, "--each", "/offers/item", path)
		b.WaitFor(full)
	})
	b.Reload()
	b.measure("starts with them in its inbox", func() {
		b.WaitFor(full)
		b.waitText(".headline", newest)
	})
	b.measure("scrolls through them, by wheel and in leaps", func() {
		for leap := range 10 {
			for range 10 {
				browsertest.Call(b.Tab, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: 300, Y: 700, DeltaX: 1, DeltaY: 1500}) // a zero would be left out
				time.Sleep(keyInterval)
			}
			b.Run(`(share) => { const list = document.querySelector("#inbox-list"); list.scrollTop = share * list.scrollHeight }`, float64(leap+1)/10)
		}
		b.waitText("#notifications", "large.xml")
	})
	b.measure("searches them as one types", func() {
		b.click("#search")
		for _, key := range "offer 1234" {
			b.Press(string(key))
			time.Sleep(2 * keyInterval)
		}
		b.waitText(".headline", "Offer 1234")
		b.Press(kb.Escape)
		b.waitText(".headline", newest)
	})
	b.measure("filters them, opens one and marks all read", func() {
		b.Run(`document.querySelector("#filter").focus()`)
		b.Press("/") // the subscription's first character
		b.click(".notification summary")
		b.waitText(".card-actions", "Source")
		b.click("#mark-read")
		b.WaitFor(`document.title === "Pathcast"`)
		time.Sleep(3 * time.Second) // the marks are stored in the background, which counts too
	})
}

// measure presses a key again and again while work runs.
func (b *bench) measure(what string, work func()) {
	b.Run("delays.length = 0")
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	pressed := make(chan int, 1)
	go func() {
		presses := 0
		for ; ctx.Err() == nil; presses++ {
			for _, kind := range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
				// Only the end of the work makes this fail.
				_, _ = chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: "Shift"})
			}
			time.Sleep(keyInterval)
		}
		pressed <- presses
	}()
	start := time.Now()
	work()
	took := time.Since(start)
	stop()
	presses := <-pressed

	delays := browsertest.Eval[[]float64](b.Tab, "new Promise((resolve) => setTimeout(() => resolve(delays), 500))")
	for len(delays) < presses {
		delays = append(delays, 16)
	}
	slices.Sort(delays)
	b.table.Add(what, fmt.Sprintf("%.1f", took.Seconds()), fmt.Sprint(presses),
		fmt.Sprint(delays[len(delays)*95/100]), fmt.Sprint(delays[len(delays)-1]))
	fmt.Println(strings.Join(b.table[len(b.table)-1], " | "))
}

// These two use selectors, because asking by role has the browser keep an
// accessibility tree, which would be measured too.

func (b *bench) click(selector string) {
	b.WaitFor(fmt.Sprintf("document.querySelector(%q)", selector))
	middle := browsertest.Eval[[2]float64](b.Tab, `(selector) => {
		const target = document.querySelector(selector);
		target.scrollIntoView({ block: "center" });
		const { x, y, width, height } = target.getBoundingClientRect();
		return [x + width / 2, y + height / 2];
	}`, selector)
	b.Do(chromedp.MouseClickXY(middle[0], middle[1]))
}

func (b *bench) waitText(selector, text string) {
	b.WaitFor(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// largeFeed is as large as a document may be, and compresses about as prose does.
func largeFeed() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	feed := []byte("<offers>")
	for i := 0; len(feed) < xmldoc.MaxSize-1000; i++ {
		feed = fmt.Appendf(feed, "<item><title>Offer %d</title><price>%d</price><text>", i, random.IntN(1000))
		for range 30 {
			feed = fmt.Appendf(feed, "word%x ", random.IntN(4096))
		}
		feed = append(feed, "</text></item>\n"...)
	}
	return append(feed, "</offers>"...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
