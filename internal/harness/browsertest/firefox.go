package browsertest

import (
	"os/exec"
	"testing"

	"example.com/pathcast/internal/harness/shareddata"
)

// OpenInFirefox shows a page until the test ends. Firefox is not driven, so the page must act by itself.
func OpenInFirefox(tb testing.TB, url string) {
	tb.Helper()
	firefox, err := exec.LookPath("firefox-esr")
	if err != nil {
		if firefox, err = exec.LookPath("firefox"); err != nil {
			shareddata.Unavailable(tb, "Firefox is not installed")
		}
	}
	home := tb.TempDir()
	command := exec.Command(firefox, "--headless", "--no-remote", "--profile", home, url)
	command.Env = append(command.Environ(), "HOME="+home)
	StartCommand(tb, command)
}
