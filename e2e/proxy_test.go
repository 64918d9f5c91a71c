package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/pathcast/internal/codec/hubwire"
	"example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/hubtest"
	"example.com/pathcast/internal/harness/netns"
	"example.com/pathcast/internal/harness/shareddata"
)

func TestBehindNginxUnderASubPath(t *testing.T) {
	t.Parallel()
	server := browsertest.Serve(t, "--turn-listen", ":0")
	shipped, err := os.ReadFile(filepath.Join(shareddata.Checkout(t), "deploy", "nginx.conf"))
	if err != nil {
		t.Fatal(err)
	}
	front := browsertest.FreeAddress(t, netns.Address)
	config := hostFile(t, "nginx.conf", fmt.Sprintf(`
		daemon off; master_process off; user root; pid pid; events {}
		http {
			access_log off; proxy_temp_path .; client_body_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
			server { listen %s; %s }
		}`, front, strings.Replace(string(shipped), "http://127.0.0.1:8080/", server.URL, 1)))
	browsertest.StartCommand(t, hostProgram(t, "nginx", "-p", t.TempDir(), "-c", config, "-e", "stderr"))
	url := "http://" + front + "/alerts"
	browsertest.Eventually(t, func() error {
		_, err := download(http.DefaultClient, url+"/healthz")
		return err
	})

	provePageWorks(t, browsertest.Launch(t), url)
	receipt := browsertest.Run(t, "publish", "--network", url, "--alone", "--json", hostFile(t, "a.xml", "<a/>"))
	if !strings.Contains(receipt, `"a.xml"`) {
		t.Errorf("publishing through the proxy printed %q", receipt)
	}
	if _, err := download(http.DefaultClient, url+"/metrics"); err == nil {
		t.Error("the metrics are public")
	}

	// The server must see the client's address: neither the proxy's nor one that it claims.
	client, err := hubtest.Dial(t.Context(), url+"/", "n", hubtest.From("192.0.2.1"))
	if err != nil {
		t.Fatal(err)
	}
	defer client.CloseNow()
	if err := client.Send(t.Context(), hubwire.Ask{}); err != nil {
		t.Fatal(err)
	}
	server.WaitText("reason=malformed address=" + netns.Address)
}
