package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"example.com/pathcast/internal/harness/shareddata"
)

// OpenInFirefox shows a page until the test ends. Firefox is not driven, so the page must act by itself.
func OpenInFirefox(tb testing.TB, url string) {
	tb.Helper()
	startFirefox(tb, nil, url)
}

func startFirefox(tb testing.TB, preferences map[string]any, args ...string) {
	tb.Helper()
	firefox, err := exec.LookPath("firefox-esr")
	if err != nil {
		if firefox, err = exec.LookPath("firefox"); err != nil {
			shareddata.Unavailable(tb, "Firefox is not installed")
		}
	}
	home := tb.TempDir()
	var settings []byte
	for name, value := range preferences {
		settings = fmt.Appendf(settings, "user_pref(%q, %#v);\n", name, value)
	}
	must(tb, os.WriteFile(filepath.Join(home, "user.js"), settings, 0o600))
	command := exec.Command(firefox, append([]string{"--headless", "--no-remote", "--profile", home}, args...)...)
	command.Env = append(command.Environ(), "HOME="+home)
	StartCommand(tb, command)
}

// A Firefox has one tab, which is driven by WebDriver BiDi.
type Firefox struct {
	tb      testing.TB
	conn    *websocket.Conn
	context string
	lastID  int
}

// DriveFirefox starts it with some preferences.
func DriveFirefox(tb testing.TB, preferences map[string]any) *Firefox {
	tb.Helper()
	address := FreeAddress(tb, "127.0.0.1")
	_, port, _ := net.SplitHostPort(address)
	startFirefox(tb, preferences, "--remote-debugging-port", port)
	f := &Firefox{tb: tb}
	Eventually(tb, func() (err error) {
		f.conn, _, err = websocket.Dial(tb.Context(), "ws://"+address+"/session", nil) //nolint:bodyclose // the library does
		return err
	})
	tb.Cleanup(func() { f.conn.CloseNow() })
	var tab struct{ Context string }
	must(tb, f.call("session.new", map[string]any{"capabilities": map[string]any{}}, new(any)))
	must(tb, f.call("browsingContext.create", map[string]any{"type": "tab"}, &tab))
	f.context = tab.Context
	return f
}

func (f *Firefox) call(method string, params map[string]any, result any) error {
	ctx, cancel := context.WithTimeout(f.tb.Context(), Patience)
	defer cancel()
	f.lastID++
	var answer struct {
		ID      int
		Message string
		Result  json.RawMessage
	}
	err := wsjson.Write(ctx, f.conn, map[string]any{"id": f.lastID, "method": method, "params": params})
	for err == nil && answer.ID != f.lastID {
		err = wsjson.Read(ctx, f.conn, &answer)
	}
	if err != nil || answer.Result == nil {
		return errors.Join(err, fmt.Errorf("%s: %s", method, answer.Message))
	}
	return json.Unmarshal(answer.Result, result)
}

func (f *Firefox) Navigate(url string) {
	f.tb.Helper()
	must(f.tb, f.call("browsingContext.navigate", map[string]any{"context": f.context, "url": url, "wait": "complete"}, new(any)))
}

// Text awaits an expression, as if the user had just clicked, and gives its value as a string.
func (f *Firefox) Text(expression string) string {
	f.tb.Helper()
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	must(f.tb, f.call("script.evaluate", map[string]any{
		"expression": "(async () => String(await (" + expression + ")))()",
		"target":     map[string]any{"context": f.context}, "awaitPromise": true, "userActivation": true,
	}, &outcome))
	return outcome.Result.Value + outcome.ExceptionDetails.Text
}

// WaitText waits until an expression has a value.
func (f *Firefox) WaitText(expression, want string) {
	f.tb.Helper()
	Eventually(f.tb, func() error {
		if got := f.Text(expression); got != want {
			return fmt.Errorf("%s is %q, want %q", expression, got, want)
		}
		return nil
	})
}
