package e2e

import (
	"testing"

	"example.com/pathcast/internal/harness/browsertest"
)

func TestMailOutlivesItsPublisher(t *testing.T) {
	t.Parallel()
	server, browser := browsertest.Serve(t), browsertest.Launch(t)
	openForm(browser.NewProfile(), server.URL) // the peer that stays
	subscriber, publisher := openForm(browser, server.URL), openForm(browser.NewProfile(), server.URL)
	const query = "/parcel[to = 'Ada']"
	subscriber.subscribe(query)
	subscriber.Close()

	publisher.Drop(scratchFile(t, "parcel.xml", "<parcel><to>Ada</to></parcel>"))
	publisher.published().WaitItem("parcel.xml", "1 who is away")
	publisher.Close()

	wantNotified(t, openForm(browser, server.URL), query, "parcel.xml")
}
