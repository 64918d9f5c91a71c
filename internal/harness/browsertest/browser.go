package browsertest

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

// A Browser is one profile of a running Chromium: its tabs share their storage.
type Browser struct {
	tb  testing.TB
	ctx context.Context
}

// Chromium returns the browser that $CHROMIUM names, or else the first that is
// installed. Without one it skips the test, or fails it under CI=true.
func Chromium(tb testing.TB) string {
	tb.Helper()
	if path := os.Getenv("CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	shareddata.Unavailable(tb, "Chromium is not installed; install it, or set CHROMIUM to its path")
	return ""
}

// Launch starts a headless Chromium with a new profile. Flags are written
// "name" or "name=value".
func Launch(tb testing.TB, flags ...string) *Browser {
	tb.Helper()
	netns.Require(tb)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Chromium(tb)),
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it cannot start otherwise
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Even headless, each window would load two web pages for its address bar.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI"),
	)
	for _, flag := range flags {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	// Not tb.Context(), which ends before the tabs' cleanups have looked at them.
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(tb.Context()), options...)
	tb.Cleanup(stop)
	return open(allocator, tb, chromedp.WithErrorf(func(string, ...any) {}))
}

// NewProfile returns a profile of the same Chromium with storage and renderers
// of its own, as if on another machine. Its storage is in memory.
func (b *Browser) NewProfile() *Browser {
	b.tb.Helper()
	return open(b.ctx, b.tb, chromedp.WithNewBrowserContext())
}

func open(parent context.Context, tb testing.TB, option chromedp.ContextOption) *Browser {
	tb.Helper()
	ctx, cancel := chromedp.NewContext(parent, option)
	tb.Cleanup(cancel)
	must(tb, chromedp.Do(ctx))
	return &Browser{tb, ctx}
}

// For returns the same profile for use in a subtest, whose end closes its tabs.
func (b *Browser) For(tb testing.TB) *Browser { return &Browser{tb, b.ctx} }

// Context is for chromedp.CallBrowser.
func (b *Browser) Context() context.Context { return b.ctx }

// Open loads a page in a new tab.
func (b *Browser) Open(url string) *Tab {
	b.tb.Helper()
	tab := b.NewTab()
	tab.Navigate(url)
	return tab
}
