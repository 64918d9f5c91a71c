// Package page tests the page and pathcast.js in real browsers.
package page

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/shareddata"
)

var screenshots = flag.String("screenshots", "", "save a picture of every state that the tests look at in this `folder`")

func TestMain(m *testing.M) { bt.Main(m) }

// A setting is how a user meets the page.
type setting struct {
	name          string
	host          string
	width, height int64
	scheme        string
	keyboard      bool // and no mouse
}

var laptop = setting{name: "laptop", host: "127.0.0.1", width: 1280, height: 900, scheme: "light"}

// A user works one tab, finding things as a screen reader names them.
type user struct {
	*bt.Tab
	setting
	t *testing.T
}

func newUser(t *testing.T, b *bt.Browser, s setting) *user {
	u := &user{b.For(t).NewTab(), s, t}
	bt.Call(u.Tab, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: s.width, Height: s.height, DeviceScaleFactor: 1})
	bt.Call(u.Tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}})
	bt.Call(u.Tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	return u
}

// lend makes the user's failures those of a subtest, until that ends.
func (u *user) lend(t *testing.T) {
	owner := u.t
	u.t = t
	u.Lend(t)
	t.Cleanup(func() { u.t = owner })
}

func (u *user) join(link string) *user {
	u.t.Helper()
	u.Navigate(link)
	u.waitStatus("Connected")
	return u
}

func (u *user) waitStatus(want string) {
	u.t.Helper()
	u.Find("status", "Network").WaitText(want)
}

func (u *user) waitPageText(want string) {
	u.t.Helper()
	u.Find("main", "").WaitText(want)
}

func (u *user) list(name string) *bt.Element { u.t.Helper(); return u.Find("list", name) }

// item waits for the first item of a list that contains the texts.
func (u *user) item(list string, texts ...string) (found *bt.Element) {
	u.t.Helper()
	want := u.list(list).WaitItem(texts...)
	bt.Eventually(u.t, func() error {
		for _, found = range u.list(list).FindAll("listitem", "") {
			text := bt.EvalOn[string](found, "e => e.textContent")
			if !slices.ContainsFunc(texts, func(part string) bool { return !strings.Contains(text, part) }) {
				return nil
			}
		}
		return fmt.Errorf("%q has gone from %s", want, list)
	})
	return found
}

func (u *user) waitItems(list string, want int) {
	u.t.Helper()
	bt.Eventually(u.t, func() error {
		if items := u.list(list).Items(); len(items) != want {
			return fmt.Errorf("%s has %d items, want %d: %.200q", list, len(items), want, items)
		}
		return nil
	})
}

// tabTo moves the focus with the Tab key alone, and in a tree with the arrows.
func (u *user) tabTo(e *bt.Element) {
	u.t.Helper()
	for range 200 {
		switch way := bt.EvalOn[string](e, `e => {
			const at = document.activeElement;
			if (at === e) return "there";
			const forward = at.compareDocumentPosition(e) & Node.DOCUMENT_POSITION_FOLLOWING;
			if (at.role === "treeitem" && e.role === "treeitem") return forward ? "down" : "up";
			return forward ? "forward" : "back";
		}`); way {
		case "there":
			return
		case "back":
			u.Do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
		default:
			u.Press(map[string]string{"forward": kb.Tab, "down": kb.ArrowDown, "up": kb.ArrowUp}[way])
		}
	}
	u.t.Fatalf("the keyboard does not reach %s", bt.EvalOn[string](e, "e => e.outerHTML"))
}

func (u *user) activate(e *bt.Element) {
	u.t.Helper()
	if !u.keyboard {
		e.Click()
		return
	}
	u.tabTo(e)
	u.Press(bt.EvalOn[string](e, `e => e.matches("input") ? " " : "\r"`))
}

func (u *user) push(button string) { u.t.Helper(); u.activate(u.Find("button", button)) }

func (u *user) fill(name, text string) {
	u.t.Helper()
	field := u.Find("textbox", name)
	if u.keyboard {
		u.tabTo(field)
	}
	field.Fill(text)
}

func (u *user) value(name string) string {
	u.t.Helper()
	return bt.EvalOn[string](u.Find("textbox", name), "e => e.value")
}

// choose picks an option with the arrow keys, since a menu's popup is not part of the page.
func (u *user) choose(name, option string) {
	u.t.Helper()
	menu := u.Find("combobox", name)
	u.tabTo(menu)
	u.Press(kb.Home)
	for range bt.EvalOn[int](menu, "e => e.length") {
		if bt.EvalOn[string](menu, "e => e.selectedOptions[0].text") == option {
			return
		}
		u.Press(kb.ArrowDown)
	}
	u.t.Fatalf("%s offers no %q", name, option)
}

func (u *user) closeDialog() {
	u.t.Helper()
	if u.keyboard {
		u.Press(kb.Escape)
	} else {
		u.push("Close")
	}
	u.WaitFor(`!document.querySelector("dialog[open]")`)
}

// pick pushes a button that opens the file chooser, and answers it.
func (u *user) pick(button string, paths ...string) {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), bt.Patience)
	defer cancel()
	bt.Call(u.Tab, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	opened := chromedp.Events(ctx, page.FileChooserOpened)
	u.push(button)
	for chooser, err := range opened {
		must(u.t, err)
		bt.Call(u.Tab, dom.SetFileInputFiles, dom.SetFileInputFilesParams{BackendNodeID: chooser.BackendNodeID, Files: paths})
		return
	}
}

// download pushes a button, and returns the path of the file that the browser saves.
func (u *user) download(button, name string) string {
	u.t.Helper()
	folder := u.t.TempDir()
	_, err := chromedp.CallBrowser(u.Context(), browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	must(u.t, err)
	u.push(button)
	path := filepath.Join(folder, name)
	bt.Eventually(u.t, func() error {
		saved, err := os.Stat(path)
		if err == nil && saved.Size() == 0 { // Chromium reserves the name first
			return fmt.Errorf("%s is empty", name)
		}
		return err
	})
	return path
}

func (u *user) subscribe(xpath string) {
	u.t.Helper()
	u.fill("XPath", xpath)
	u.push("Subscribe")
	u.list("Subscriptions").WaitItem(xpath, "Active")
}

func (u *user) cancelAll() {
	u.t.Helper()
	for left := len(u.list("Subscriptions").Items()); left > 0; left-- {
		u.activate(u.list("Subscriptions").Find("button", "Cancel"))
		u.waitItems("Subscriptions", left-1)
	}
}

// publish drops a file, and waits for its receipt.
func (u *user) publish(name, content, receipt string) {
	u.t.Helper()
	u.Drop(writeFile(u.t, u.t.TempDir(), name, content))
	u.list("Published").WaitItem(name, receipt)
}

// look checks the page as it is now: axe-core finds nothing serious, and nothing sticks out sideways.
func (u *user) look(state string) {
	u.t.Helper()
	if !bt.Eval[bool](u.Tab, `"axe" in window`) {
		source, err := os.ReadFile(filepath.Join(shareddata.Checkout(u.t), "node_modules", "axe-core", "axe.min.js"))
		if err != nil {
			shareddata.Unavailable(u.t, "axe-core is not installed; run npm ci")
		}
		u.Run(string(source) + "; null")
	}
	u.photograph(state)
	for _, fault := range bt.Eval[[]string](u.Tab, `(async () => {
		const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
		const faults = violations
			.filter(({ impact }) => impact === "serious" || impact === "critical")
			.map(({ id, nodes }) => id + " at " + nodes[0].html + ": " + nodes[0].failureSummary);
		for (const box of document.querySelectorAll("html, dialog[open], dialog[open] > *")) {
			if (box.scrollWidth > box.clientWidth) faults.push("it scrolls sideways: " + box.cloneNode().outerHTML);
		}
		return faults;
	})()`) {
		u.t.Errorf("%s: %s", state, fault)
	}
}

func (u *user) photograph(state string) {
	if *screenshots == "" {
		return
	}
	path := filepath.Join(*screenshots, u.name+"-"+state+".png")
	if !bt.Eval[bool](u.Tab, `!!document.querySelector("dialog[open]")`) {
		u.Run("scrollTo(0, 0)")
		u.Screenshot(path)
		return
	}
	image, err := chromedp.Run(u.Context(), chromedp.CaptureScreenshot())
	must(u.t, err)
	must(u.t, os.WriteFile(path, image, 0o644))
}

// texts returns the text of the elements that a CSS selector finds.
func (u *user) texts(selector string) []string {
	u.t.Helper()
	return bt.Eval[[]string](u.Tab, `s => [...document.querySelectorAll(s)].map(e => e.textContent)`, selector)
}

func (u *user) waitTexts(selector string, want ...string) {
	u.t.Helper()
	bt.Eventually(u.t, func() error {
		if got := u.texts(selector); !slices.Equal(got, want) {
			return fmt.Errorf("%s is %.300q, want %q", selector, got, want)
		}
		return nil
	})
}

func fixture(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	must(t, err)
	return path
}

func writeFile(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
