package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/hubtest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

// provePageWorks has two strangers exchange a document through a page.
func provePageWorks(t *testing.T, browser *browsertest.Browser, url string) {
	t.Helper()
	subscriber, publisher := browser.NewProfile().Open(url), browser.NewProfile().Open(url)
	for _, tab := range []*browsertest.Tab{subscriber, publisher} {
		tab.Find("status", "Network").WaitText("Connected")
	}
	subscriber.Find("textbox", "XPath").Fill("/greeting")
	subscriber.Find("button", "Subscribe").Click()
	subscriber.Find("list", "Subscriptions").WaitItem("/greeting", "Active")
	publisher.Drop(hostFile(t, "hello.xml", "<greeting>hello</greeting>"))
	subscriber.Find("list", "Notifications").WaitItem("hello.xml")
	for _, tab := range []*browsertest.Tab{subscriber, publisher} {
		if problems := tab.ConsoleErrors(); len(problems) > 0 {
			t.Errorf("the console shows %q", problems)
		}
		tab.Close()
	}
}

func hostFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func hostProgram(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return exec.Command(path, args...)
		}
	}
	shareddata.Unavailable(t, name+" is not installed")
	return nil
}

func download(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", errors.New(response.Status)
	}
	return string(body), err
}

func joinHub(t *testing.T, url string) *hubtest.Client {
	t.Helper()
	client, err := hubtest.Join(t.Context(), url, "n", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.CloseNow() })
	return client
}

func TestServeStartsStopsAndRestarts(t *testing.T) {
	first := browsertest.Start(t, "serve", "--listen", "127.0.0.1:0")
	link := first.WaitLines(1)[0]
	for _, path := range []string{"/", "/pathcast.js", "/pathcast.wasm", "/healthz", "/metrics"} {
		if _, err := download(http.DefaultClient, link+path); err != nil {
			t.Errorf("%s, once the link was printed: %v", path, err)
		}
	}
	first.WaitText("To let other devices in")

	address := strings.TrimPrefix(link, "http://")
	if rival := browsertest.Start(t, "serve", "--listen", address); rival.Wait() != 2 || !strings.Contains(rival.Stderr(), "choose another port") {
		t.Errorf("on a port in use: %s", rival.Stderr())
	}

	member := joinHub(t, link+"/")
	if len(member.Servers) > 0 {
		t.Errorf("on loopback, peers are sent to %v", member.Servers)
	}
	member.CloseNow()
	if status := first.Interrupt(); status != 0 {
		t.Errorf("Ctrl-C gave exit status %d", status)
	}

	second := browsertest.Start(t, "serve", "--listen", address, "--log-format", "json")
	if again := second.WaitLines(1)[0]; again != link {
		t.Errorf("restarted at %s, not %s", again, link)
	}
	second.Interrupt()
	for line := range strings.Lines(second.Stderr()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not a JSON log line: %q", line)
		}
	}
	second.WaitText(`"msg":"serving"`)
}

func TestServeNamesItsICEServers(t *testing.T) {
	urls := func(servers hubwire.Servers) (text string) {
		for _, server := range servers {
			text += server.URL + " "
		}
		return text
	}
	for flags, want := range map[string]string{
		"":                             "stun:" + netns.Address + ":",
		"--turn-host relay.test":       "turn:relay.test:",
		"--ice-server stun:other.test": "stun:other.test ",
		"--no-turn":                    "",
	} {
		server := browsertest.Start(t, append([]string{"serve", "--listen", ":0"}, strings.Fields(flags)...)...)
		link := strings.Replace(server.WaitLines(1)[0], "127.0.0.1", netns.Address, 1)
		server.WaitText(link) // for other devices
		got := urls(joinHub(t, link+"/").Servers)
		builtIn := strings.HasSuffix(want, ":")
		if builtIn && !strings.Contains(got, want) || !builtIn && got != want {
			t.Errorf("with %q: %q, want %q", flags, got, want)
		}
	}
}

func TestServeRefusesBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"--listen 8080":                    "HOST:PORT",
		"--domain https://alerts.test":     "bare name",
		"--tls-cert a.pem":                 "tls-key",
		"--tls-cert a.pem --tls-key b.pem": "a.pem",
		"--turn-allow lan":                 "10.0.0.0/8",
		"--ice-server turn:relay.test":     "USER:PASSWORD",
		"--acme-email a@alerts.test":       "--domain",
		"--domain alerts.test --acme-directory staging --acme-cache unused": "not a URL",
		"--turn-host relay.test":                                            "--turn-listen",
		"--listen :0 --no-turn --turn-rate 5":                               "--turn-rate",
		"--listen :0 --ice-server stun:other.test --turn-address 192.0.2.1": "--turn-listen",
		"--max-members 0":                                                   "at least 1",
		"--log-format xml":                                                  "json",
		"--turn-listen 3478":                                                "HOST:PORT",
		"--turn-host https://relay.test:80":                                 "--turn-host",
	} {
		server := browsertest.Start(t, append([]string{"serve"}, strings.Fields(flags)...)...)
		if status := server.Wait(); status != 2 || !strings.Contains(server.Stderr(), want) || server.Stdout() != "" {
			t.Errorf("%s: exit status %d, %q; want a mention of %q", flags, status, server.Stderr(), want)
		}
	}
}

// On another port, TURN would be behind the firewall, and nobody would be told.
func TestServeOnTheInternetNeedsItsUsualTURNPort(t *testing.T) {
	netns.Require(t)
	taken, err := net.ListenPacket("udp", netns.Address+":3478")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	server := browsertest.Start(t, "serve", "--domain", "alerts.test", "--listen", netns.Address+":0", "--acme-cache", t.TempDir())
	if status := server.Wait(); status != 2 || !strings.Contains(server.Stderr(), "--turn-listen") {
		t.Errorf("exit status %d", status)
	}
}

// Browsers are pickier about a TURN server than pion is.
func TestTabsThatMayOnlyRelay(t *testing.T) {
	t.Parallel()
	url := browsertest.ServeOn(t, netns.Address).URL
	// Chromium then sends no UDP at all, which leaves it TURN over TCP.
	provePageWorks(t, browsertest.Launch(t, "force-webrtc-ip-handling-policy=disable_non_proxied_udp", "webrtc-ip-handling-policy=disable_non_proxied_udp"), url)
	if metrics, err := download(http.DefaultClient, url+"metrics"); err != nil || strings.Contains(metrics, "\npathcast_turn_bytes_total 0\n") {
		t.Errorf("nothing was relayed (%v)", err)
	}
}
