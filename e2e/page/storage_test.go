package page

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	bt "example.com/pathcast/internal/harness/browsertest"
	"example.com/pathcast/internal/harness/netns"
)

// interruptions lets a test do to a page's IndexedDB connections what iOS does in the background.
const interruptions = `{
	const connections = [], open = IDBFactory.prototype.open, transaction = IDBDatabase.prototype.transaction;
	const lost = () => new DOMException("Connection to Indexed Database server lost", "UnknownError");
	IDBFactory.prototype.open = function (...args) {
		if (window.unavailable) throw lost();
		const request = open.apply(this, args);
		if (args[0] !== "pathcast-page") request.addEventListener("success", () => connections.push(request.result));
		return request;
	};
	const remove = IDBFactory.prototype.deleteDatabase;
	IDBFactory.prototype.deleteDatabase = function (name) {
		if (window.unavailable) throw lost();
		return remove.call(this, name);
	};
	window.closeConnections = (tell) => {
		for (const db of connections.splice(0)) {
			db.close();
			if (tell) db.dispatchEvent(new Event("close"));
		}
	};
	window.openConnections = () => connections.length;
	IDBDatabase.prototype.transaction = function (...args) {
		const begun = transaction.apply(this, args);
		if (window.cutNextWrite && args[1] === "readwrite" && this.name !== "pathcast-page") {
			window.cutNextWrite = false;
			begun.commit = () => { begun.abort(); closeConnections(true) };
		}
		return begun;
	};
}`

func TestStorage(t *testing.T) {
	t.Parallel()
	chromium, local, lan := bt.Launch(t), bt.Serve(t), bt.ServeOn(t, netns.Address)
	visitor := func(t *testing.T, link string) *user {
		u := newUser(t, chromium, laptop)
		u.OnLoad(interruptions)
		return u.join(link)
	}
	peerOf := func(u *user) string { return u.texts("#about")[0] }

	t.Run("closed connections are opened again, and the identity stays locked", func(t *testing.T) {
		u := visitor(t, lan.URL+"#closed")
		u.subscribe("/a")
		u.Run("closeConnections(false)")
		u.publish("untold.xml", "<a><title>Untold</title></a>", "delivered to 1")
		u.Run("window.cutNextWrite = true")
		u.publish("cut.xml", "<a/>", "delivered to 1")
		u.Run("closeConnections(true)")
		u.WaitFor("openConnections() === 2") // the store's and the lock's
		if other := visitor(t, lan.URL+"#closed"); peerOf(other) == peerOf(u) {
			t.Errorf("two tabs say %q", peerOf(u))
		}

		u.Run("window.unavailable = true; closeConnections(true)")
		u.waitNotices("The browser’s storage has failed.")
		u.waitPageText("Connection to Indexed Database server lost")
		u.look("storage-failed")
		u.Run("window.unavailable = false")
		u.waitNotices()
		u.Reload()
		u.waitStatus("1 other peer") // until then buttons and notices come and go
		u.waitItems("Notifications", 2)
		u.read("Untold")
	})

	t.Run("an identity that another tab took meanwhile is not written to", func(t *testing.T) {
		u := visitor(t, lan.URL+"#taken")
		u.subscribe("/a")
		u.Run("window.unavailable = true; closeConnections(true)")
		other := visitor(t, lan.URL+"#taken")
		equal(t, "the new tab", peerOf(other), peerOf(u))
		other.subscribe("/b")
		other.Close()
		u.Run("window.unavailable = false")
		u.waitNotices("Another tab has taken over this identity.")
		u.waitStatus("Offline")
		u.Reload()
		u.waitItems("Subscriptions", 2)
	})

	t.Run("a database as the first release wrote it", func(t *testing.T) {
		u := visitor(t, local.URL+"#first")
		u.subscribe("/a")
		u.publish("a.xml", "<a><title>Stored</title></a>", "delivered to 1")
		before := peerOf(u)
		u.Navigate(local.URL + "icon.svg")
		name := bt.Eval[string](u.Tab, `async (id) => {
			const { name } = (await indexedDB.databases()).find(({ name }) => name.includes("|" + id));
			const db = await new Promise((resolve) => { indexedDB.open(name).onsuccess = ({ target }) => resolve(target.result) });
			const tx = db.transaction("entries", "readwrite");
			tx.objectStore("entries").delete("writer"); // the one key that it did not have
			await new Promise((resolve) => { tx.oncomplete = resolve });
			db.close();
			return name;
		}`, regexp.MustCompile(`peer (\w{6})`).FindStringSubmatch(before)[1])
		if !strings.HasPrefix(name, "pathcast|default|"+local.URL+"|") {
			t.Errorf("the database is named %s", name)
		}
		u.join(local.URL + "#first")
		equal(t, "the peer", peerOf(u), before)
		u.Run("closeConnections(true)")
		u.read("Stored")
		u.list("Subscriptions").WaitItem("/a", "Active")
	})

	t.Run("deleted data is not passed over", func(t *testing.T) {
		u := visitor(t, local.URL+"#deleted")
		u.subscribe("/a")
		bt.Call(u.Tab, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: local.URL, StorageTypes: "indexeddb"})
		u.waitNotices("The browser has deleted this tab’s data.")
		u.waitStatus("Offline")
		u.publish("a.xml", "<a/>", "not published")
		u.look("storage-deleted")
		if saved := readFile(t, u.download("Export subscriptions", "subscriptions.json")); !strings.Contains(saved, `"/a"`) {
			t.Errorf("the export is %s", saved)
		}
		equal(t, "the number of the peer's databases", bt.Eval[int](u.Tab, `indexedDB.databases().then((all) => all.filter(({ name }) => name.includes("|")).length)`), 0)
		u.Reload()
		u.subscribe("/b")
	})

	t.Run("the browser is asked to keep what matters", func(t *testing.T) {
		const warning = "may delete"
		u := newUser(t, chromium, laptop)
		u.OnLoad(`{
			const persist = StorageManager.prototype.persist;
			window.answers = [];
			StorageManager.prototype.persist = function () { return persist.call(this).then((kept) => (answers.push(kept), kept)) };
		}`)
		u.join(local.URL + "#kept")
		u.publish("a.xml", "<a/>", "nobody is subscribed")
		equal(t, "the answers with nothing to keep", bt.Eval[string](u.Tab, "answers.join()"), "")
		u.subscribe("/a")
		u.waitPageText(warning)
		u.look("evictable")

		_, err := chromedp.CallBrowser(u.Context(), browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "persistent-storage"}, Setting: "granted",
		})
		must(t, err)
		u.Reload()
		u.WaitFor(`answers.join() === "true"`)
		u.subscribe("/b")
		equal(t, "the warning", strings.Contains(u.Find("main", "").Text(), warning), false)
	})

	t.Run("a full store is called full, and alerts go on afterwards", func(t *testing.T) {
		u := newUser(t, chromium, laptop)
		u.OnLoad(`ServiceWorker.prototype.postMessage = ({ body }) => {
			window.announced = body;
			if (body.startsWith("first")) window.full = true;
		};
		const put = IDBObjectStore.prototype.put;
		IDBObjectStore.prototype.put = function (...args) {
			if (window.full) throw new DOMException("", "QuotaExceededError");
			return put.apply(this, args);
		}`)
		u.join(local.URL + "#full")
		u.turnAlertsOn()
		u.subscribe("/a")
		u.publish("first.xml", "<a/>", "")
		u.waitNotices("The browser has no room for more.")
		u.look("storage-full")
		u.Run("window.full = false")
		u.waitNotices("Nobody else is here yet.")
		u.publish("second.xml", "<a/>", "delivered to 1")
		u.WaitFor(`announced.startsWith("second")`)
	})
}
