package core

import (
	"strings"
	"testing"
	"time"

	"example.com/pathcast/peer/internal/job"
	"example.com/pathcast/peer/internal/wire"
)

// The query is longer than the first document, so holders decide that one, and the publisher the second.
const longQuery = "/a[not(contains(., 'a text that is longer than the smaller of the documents'))]"

func documentsForBothWaysOfDeciding() []string {
	var bulk strings.Builder
	for i := range 300 {
		bulk.WriteRune(rune(0x4e00 + i*i%5000))
	}
	return []string{"<a/>", "<a>" + bulk.String() + "</a>"}
}

func TestFailedJobIsRunAgainAndNeverTakenForAnAnswer(t *testing.T) {
	for _, document := range documentsForBothWaysOfDeciding() {
		r, peers := newRig(t, 3)
		publisher, subscriber := peers[0], peers[1]
		subscriber.subscribe(longQuery)
		failures := 0
		for _, p := range peers {
			failed := map[uint64]bool{}
			p.spoil = func(result job.Result) job.Result {
				if failed[result.ID] {
					return result
				}
				failed[result.ID] = true
				failures++
				return job.Result{ID: result.ID, Failed: true}
			}
		}
		if _, err := publisher.Publish("doc", []byte(document), wire.Facts{}, Recursive); err != nil {
			t.Fatal(err)
		}
		r.pass(time.Minute)
		subscriber.wantInbox("doc")
		if failures < 3 || len(publisher.receipts) != 1 || publisher.receipts[0].Delivered != 1 {
			t.Errorf("after %d failures the receipts are %+v", failures, publisher.receipts)
		}
	}
}

// Browsers and Go know different encodings, so one peer may be unable to read what another published.
func TestDocumentThatOnePeerCannotReadIsNotLostInSilence(t *testing.T) {
	unreadable := func(result job.Result) job.Result {
		if result.Envelope.Body != nil {
			return result // being prepared
		}
		return job.Result{ID: result.ID, Problem: &job.Problem{Cause: "unknown encoding"}}
	}
	for _, document := range documentsForBothWaysOfDeciding() {
		_, peers := newRig(t, 3)
		publisher, able, unable := peers[0], peers[1], peers[2]
		able.subscribe(longQuery)
		unable.subscribe(longQuery)
		publisher.spoil, unable.spoil = unreadable, unreadable
		if receipt := publisher.publish("doc", document); receipt.Delivered != 1 {
			t.Errorf("the receipt is %+v", receipt)
		}
		able.wantInbox("doc")
		unable.wantInbox("gap")
	}
}
