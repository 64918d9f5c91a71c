package page

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	bt "example.com/pathcast/internal/harness/browsertest"
)

// pushService speaks Firefox's side of Mozilla's push protocol, and takes pushes as RFC 8030 has it.
func pushService(t *testing.T) (address string, pushes *atomic.Int32) {
	var browser atomic.Pointer[websocket.Conn]
	var key atomic.Pointer[string]
	pushes, routes := new(atomic.Int32), http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"push-notification"}, InsecureSkipVerify: true})
		browser.Store(conn)
		for err == nil {
			var m struct{ MessageType, ChannelID, Key string }
			err = wsjson.Read(t.Context(), conn, &m)
			answer := map[string]any{"messageType": m.MessageType, "status": 200, "channelID": m.ChannelID}
			switch m.MessageType {
			case "hello":
				answer["uaid"], answer["use_webpush"] = strings.Repeat("a", 32), true
			case "register":
				key.Store(new(strings.TrimRight(m.Key, "=")))
				answer["pushEndpoint"] = "http://" + r.Host + "/" + m.ChannelID
			case "unregister":
				key.Store(nil)
			default:
				continue
			}
			err = wsjson.Write(t.Context(), conn, answer)
		}
	})
	routes.HandleFunc("POST /{channel}", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if pushes.Add(1); key.Load() == nil {
			w.WriteHeader(http.StatusGone)
			return
		} else if !strings.HasSuffix(r.Header.Get("Authorization"), "k="+*key.Load()) || len(body) > 4096 {
			t.Errorf("a push has %d bytes, and the header %q", len(body), r.Header.Get("Authorization"))
		}
		_ = wsjson.Write(t.Context(), browser.Load(), map[string]any{
			"messageType": "notification", "channelID": r.PathValue("channel"), "version": fmt.Sprint("v", pushes.Load()),
			"data": base64.RawURLEncoding.EncodeToString(body), "headers": map[string]string{"encoding": r.Header.Get("Content-Encoding")},
		})
		w.WriteHeader(http.StatusCreated)
	})
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)
	return strings.Replace(service.URL, "http", "ws", 1), pushes
}

func TestAnAlertReachesAClosedPage(t *testing.T) {
	t.Parallel()
	service, pushes := pushService(t)
	owner, page := host(t, "--allow-private-push")
	folder := t.TempDir()
	publish := func(documents ...string) {
		t.Helper()
		args := []string{"publish", "--network", owner}
		for i, document := range documents {
			args = append(args, writeFile(t, folder, fmt.Sprintf("%d.xml", i), document))
		}
		bt.Run(t, args...)
	}
	firefox := bt.DriveFirefox(t, map[string]any{
		"dom.push.serverURL": service, "dom.push.testing.allowInsecureServerURL": true, "dom.push.connection.enabled": true,
		"permissions.default.desktop-notification": 1, "alerts.useSystemBackend": false, "network.manage-offline-status": false,
		"media.peerconnection.ice.loopback": true, "media.peerconnection.ice.obfuscate_host_addresses": false,
	})
	const (
		alerts = `navigator.serviceWorker.getRegistration().then(worker => worker.getNotifications())`
		titles = alerts + `.then(all => all.map(n => n.title).join())`
		inbox  = `[...document.querySelectorAll(".headline")].map(e => e.textContent).join()`
	)
	firefox.Navigate(strings.TrimSpace(bt.Run(t, "invite", "Ann", "--network", owner)))
	firefox.WaitText(`document.querySelector("#status").dataset.state`, "connected")
	firefox.Text(`(keywords.value = "flood", keywords.form.requestSubmit(), document.querySelector("#system-alerts").click())`)
	firefox.WaitText(`reach.textContent`, "Alerts reach you also when this page is closed.")
	firefox.WaitText(`subscriptions.textContent.includes("Active")`, "true")
	firefox.Navigate(page + "icon.svg") // of the same origin, so that it can see the alerts

	publish("<note/>", warning("0", "", "Flood last night", -time.Hour), warning("1", "", "Flood in the meadows", time.Hour))
	firefox.WaitText(titles, "Flood in the meadows")
	firefox.WaitText(alerts+`.then(([alert]) => alert.body)`, "Olga, citing River Watch\nLeave low ground.")
	publish(warning("2", "1", "", 0))
	firefox.WaitText(titles, "Cancelled: Flood in the meadows")
	equal(t, "the number of pushes", pushes.Load(), 2)
	firefox.Text(alerts + `.then(([alert]) => alert.close())`)

	t.Log("a burst is summed up")
	var burst []string
	for i := range 30 {
		burst = append(burst, warning(fmt.Sprint("b", i), "", fmt.Sprint("Flood ", i), time.Hour))
	}
	publish(burst...)
	firefox.WaitText(alerts+`.then(all => all.map(n => n.title.replace(/^3\d /, "") + ": " + n.body).join())`, "new documents: The latest: Flood 29")
	if pushes.Load() > 8 {
		t.Errorf("there were %d pushes", pushes.Load())
	}

	t.Log("an alert opens its document, and nothing rings twice")
	link := firefox.Text(alerts + `.then(([alert]) => (alert.close(), alert.data.link))`)
	firefox.Navigate(link)
	firefox.WaitText(`document.querySelector("details[open] .headline")?.textContent`, "Flood 29")
	publish(warning("3", "", "Flood in the village", time.Hour))
	firefox.WaitText(inbox+`.split(",")[0]`, "Flood in the village")
	firefox.WaitText(alerts+`.then(all => all.map(n => (n.title + n.body).includes("Flood in the village")).join())`, "true")

	t.Log("turning alerts off ends the pushes")
	firefox.Text(`document.querySelector("#system-alerts").click()`)
	firefox.WaitText(`navigator.serviceWorker.ready.then(worker => worker.pushManager.getSubscription())`, "null")
}

func TestAClickedAlertOpensItsDocumentHoweverLateThatComes(t *testing.T) {
	t.Parallel()
	server, data := bt.Serve(t), t.TempDir()
	u := newUser(t, bt.Launch(t), laptop).join(server.URL)
	u.subscribe("/note")
	u.Navigate(server.URL + "icon.svg")
	var receipt struct{ ID string }
	note := writeFile(t, t.TempDir(), "note.xml", "<note><title>Late</title></note>")
	must(t, json.Unmarshal([]byte(bt.Run(t, "publish", "--json", "--alone", "--network", server.URL, "--data", data, note)), &receipt))

	u.join(server.URL + "#&open=" + receipt.ID)
	u.WaitFor(`toast.textContent.includes("it will open when it comes")`)
	bt.Start(t, "subscribe", "--network", server.URL, "--data", data, "/other")
	u.WaitFor(`document.querySelector("details[open] .headline")?.textContent === "Late"`)
}

func TestThePageSaysWhenNothingCanPush(t *testing.T) {
	t.Parallel()
	u := newUser(t, bt.Launch(t), laptop).join(bt.Serve(t).URL)
	u.turnAlertsOn()
	u.waitPageText("No keeper is here that can alert a closed tab")
}

func TestAnIPhoneInstallsThePageAsTheSamePerson(t *testing.T) {
	t.Parallel()
	owner, _ := host(t)
	browser := bt.Launch(t)
	u := newUser(t, browser, phone)
	u.OnLoad(`navigator.standalone = false; delete window.Notification`)
	u.join(owner).subscribe("/note")
	u.push("Alert me")
	u.Find("dialog", "Alerts on an iPhone or iPad").WaitText("Add to Home Screen")
	u.look("home-screen")
	installed := newUser(t, browser.NewProfile(), phone).join(bt.Eval[string](u.Tab, "location.href"))
	installed.list("Subscriptions").WaitItem("/note", "Active")
	u.closeDialog()
	u.waitNoKeyInAddress()
}
