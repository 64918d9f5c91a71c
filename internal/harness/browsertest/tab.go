package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A Tab is a page in a window of its own, so it counts as visible.
type Tab struct {
	tb     testing.TB
	ctx    context.Context
	cancel context.CancelFunc

	mutex  sync.Mutex
	errors []string
	logged []string // also what is no error, since Go writes its crashes with console.log
}

// NewTab opens a blank tab, to be set up before Navigate.
func (b *Browser) NewTab() *Tab {
	b.tb.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	t := &Tab{tb: b.tb, ctx: ctx, cancel: cancel}
	b.tb.Cleanup(func() {
		cancel()
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if b.tb.Failed() && len(t.logged) > 0 {
			b.tb.Logf("a tab's console:\n%.6000s", strings.Join(slices.Compact(t.logged), "\n"))
		}
	})
	must(b.tb, chromedp.Do(ctx))
	// chromedp asks to hear of every request, style sheet and node, which no test reads.
	Call(t, network.Disable, cdp.Empty{})
	Call(t, css.Disable, cdp.Empty{})
	Call(t, dom.Disable, cdp.Empty{})
	console := chromedp.Console(ctx)
	go func() {
		for message, err := range console {
			if err != nil {
				continue
			}
			t.mutex.Lock()
			t.logged = append(t.logged, message.Text)
			if message.IsException() || message.Type == "error" {
				t.errors = append(t.errors, message.Text+" "+message.URL)
			}
			t.mutex.Unlock()
		}
	}()
	return t
}

// Lend makes the tab's failures those of a subtest, until that ends.
func (t *Tab) Lend(tb testing.TB) {
	owner := t.tb
	t.tb = tb
	tb.Cleanup(func() { t.tb = owner })
}

// ConsoleErrors returns the errors and uncaught exceptions so far.
func (t *Tab) ConsoleErrors() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Clone(t.errors)
}

// Context is for chromedp.Events and the like.
func (t *Tab) Context() context.Context { return t.ctx }

// Do runs chromedp's actions.
func (t *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, Patience)
	defer cancel()
	must(t.tb, chromedp.Do(ctx, actions...))
}

// Call sends a command of the DevTools protocol.
func Call[P, R any](t *Tab, command cdp.Command[P, R], params P) R {
	t.tb.Helper()
	result, err := tryCall(t, command, params)
	must(t.tb, err)
	return result
}

func tryCall[P, R any](t *Tab, command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(t.ctx, Patience)
	defer cancel()
	return chromedp.Call(ctx, command, params)
}

// Eval evaluates JavaScript and awaits its value. With arguments the script is
// a function, which is called with them as JSON.
func Eval[T any](t *Tab, script string, args ...any) T {
	t.tb.Helper()
	value, err := TryEval[T](t, script, args...)
	must(t.tb, err)
	return value
}

// TryEval is Eval for a script that may throw, or for another goroutine.
func TryEval[T any](t *Tab, script string, args ...any) (value T, err error) {
	if len(args) > 0 {
		encoded, err := json.Marshal(args)
		if err != nil {
			return value, err
		}
		script = fmt.Sprintf("(%s)(...%s)", script, encoded)
	}
	ctx, cancel := context.WithTimeout(t.ctx, Patience)
	defer cancel()
	raw, err := chromedp.Run(ctx, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise))
	if err == nil && len(raw) > 0 {
		err = json.Unmarshal(raw, &value)
	}
	if err != nil {
		return value, fmt.Errorf("%.120s: %w", script, err)
	}
	return value, nil
}

// Run is Eval for a script whose value is not wanted.
func (t *Tab) Run(script string, args ...any) {
	t.tb.Helper()
	Eval[any](t, script, args...)
}

// WaitFor waits until an expression is truthy.
func (t *Tab) WaitFor(expression string) {
	t.tb.Helper()
	Eventually(t.tb, func() error {
		holds, err := TryEval[bool](t, "(async () => Boolean(await ("+expression+")))()")
		if err == nil && !holds {
			err = fmt.Errorf("still false: %s", expression)
		}
		return err
	})
}

// OnLoad runs a script before those of each page that the tab loads from now on.
func (t *Tab) OnLoad(script string) {
	t.tb.Helper()
	Call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

func (t *Tab) Navigate(url string) { t.tb.Helper(); t.Do(chromedp.Navigate(url)) }
func (t *Tab) Reload()             { t.tb.Helper(); t.Do(chromedp.Reload()) }

// Press types keys into whatever has the focus; see chromedp's package kb.
func (t *Tab) Press(keys string) { t.tb.Helper(); t.Do(chromedp.KeyEvent(keys)) }

// Drop drags files from the desktop onto the page.
func (t *Tab) Drop(paths ...string) {
	t.tb.Helper()
	const copyOperation = 1
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: absolute(t.tb, paths), DragOperationsMask: copyOperation}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		Call(t, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 100, Y: 100, Data: data})
	}
}

func absolute(tb testing.TB, paths []string) []string {
	tb.Helper()
	files := make([]string, len(paths))
	for i, path := range paths {
		var err error
		files[i], err = filepath.Abs(path)
		must(tb, err)
	}
	return files
}

// Screenshot saves the whole page as a PNG file.
func (t *Tab) Screenshot(path string) {
	t.tb.Helper()
	const lossless = 100
	image, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(lossless))
	must(t.tb, err)
	must(t.tb, os.WriteFile(path, image, 0o644))
}

// Close closes the tab as a user does, so the page gets its pagehide.
func (t *Tab) Close() { t.cancel() }

// Kill crashes the tab's renderer, and with it any tab that shares the process.
// Tabs of different profiles never do.
func (t *Tab) Kill() {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, Patience)
	defer cancel()
	Call(t, inspector.Enable, cdp.Empty{})
	crashes := chromedp.Events(ctx, inspector.TargetCrashed)
	go func() { _, _ = chromedp.Call(ctx, page.Crash, cdp.Empty{}) }() // never answered
	for _, err := range crashes {
		must(t.tb, err)
		break
	}
}

// Freeze suspends the page, as a phone does. Its connections stay open.
func (t *Tab) Freeze() { t.tb.Helper(); t.setLifecycle("frozen") }

// Thaw ends a Freeze. The page stays hidden.
func (t *Tab) Thaw() { t.tb.Helper(); t.setLifecycle("active") }

func (t *Tab) setLifecycle(state page.SetWebLifecycleStateState) {
	t.tb.Helper()
	Call(t, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: state})
}
