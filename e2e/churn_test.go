package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/pathcast/internal/harness/browsertest"
)

// Each subscriber wants the documents of one topic.
const topics = 3

// flowScript publishes numbered documents, without waiting for their receipts.
const flowScript = `(topics) => {
	globalThis.sent = [];
	globalThis.receipts = [];
	globalThis.flow = setInterval(() => {
		const number = sent.push(Date.now()) - 1;
		receipts.push(network.publish('<tick topic="' + (number % topics) + '"/>', { name: String(number) }));
	}, 250);
}`

// A flow is a steady stream of documents from one tab to the others.
type flow struct {
	t           *testing.T
	publisher   *scriptTab
	subscribers []*scriptTab // in ring order
}

func topicOf(tab *scriptTab) int {
	number, _ := strconv.Atoi(tab.name)
	return number % topics
}

func (f flow) sent() []int64 { return browsertest.Eval[[]int64](f.publisher.Tab, "sent") }

// through makes a fault, lets documents flow for at least a while, and waits
// until every subscriber but the victims has them. It reports how long the
// slowest took, and with -long holds that against a limit: on a busy machine
// the time says nothing.
func (f flow) through(fault string, while, limit time.Duration, victims []*scriptTab, strike func()) {
	f.t.Helper()
	first := len(f.sent())
	strike()
	end := len(f.sent()) + int(while/(250*time.Millisecond))
	for count := first; count < end; {
		count = min(count+40, end)
		f.publisher.WaitFor(fmt.Sprint("sent.length >= ", count))
	}
	sent := f.sent()[:end]

	var slowest time.Duration
	for _, tab := range f.subscribers {
		if slices.Contains(victims, tab) {
			continue
		}
		for number, at := range f.await(tab, end) {
			if number >= first && number < end {
				slowest = max(slowest, at.Sub(time.UnixMilli(sent[number])))
			}
		}
	}
	f.t.Logf("%s: the slowest delivery took %v", fault, slowest.Round(time.Millisecond))
	if *long && slowest > limit {
		f.t.Errorf("%s: deliveries must resume within %v", fault, limit)
	}
}

// await waits until a tab has its documents below a number, and returns when each came.
func (f flow) await(tab *scriptTab, end int) map[int]time.Time {
	f.t.Helper()
	arrivals := map[int]time.Time{}
	browsertest.Eventually(f.t, func() error {
		for _, call := range slices.Backward(tab.ledger.of(tab.name)) {
			number, _ := strconv.Atoi(call.name)
			arrivals[number] = call.at
		}
		for number := topicOf(tab); number < end; number += topics {
			if _, ok := arrivals[number]; !ok {
				return fmt.Errorf("tab %s lacks document %d of %d; its status is %v", tab.name, number, end,
					browsertest.Eval[any](tab.Tab, "network.status()"))
			}
		}
		return nil
	})
	return arrivals
}

func TestDocumentsFlowThroughFaults(t *testing.T) {
	server, browser, ledger := browsertest.Serve(t), browsertest.Launch(t), newLedger(t)
	ids := map[*scriptTab]string{}
	var tabs []*scriptTab
	for i := range 12 {
		tab := &scriptTab{browser: browser.NewProfile(), ledger: ledger, link: server.URL, name: strconv.Itoa(i)}
		tab.queries = []string{fmt.Sprintf("/tick[@topic = %d]", topicOf(tab))}
		tab.open()
		ids[tab] = tab.status().ID
		tabs = append(tabs, tab)
	}
	slices.SortFunc(tabs, func(a, b *scriptTab) int { return strings.Compare(ids[a], ids[b]) })
	f := flow{t, tabs[0], tabs}
	f.publisher.Run(flowScript, topics)
	f.through("calm", time.Second, 2*time.Second, nil, func() {})

	// Four neighbours could be all the holders of a record, where the promise ends.
	third := []*scriptTab{tabs[1], tabs[4], tabs[7], tabs[10]}
	f.through("a third closes", 2*time.Second, 2*time.Second, third, func() {
		for _, tab := range third {
			tab.Close()
		}
	})
	for _, tab := range third {
		tab.open()
	}

	killed, frozen, reloaded := tabs[2], tabs[6], tabs[9]
	f.through("a renderer is killed", 2*time.Second, 15*time.Second, []*scriptTab{killed}, killed.Kill)
	killed.Close()
	killed.open()

	freeze := 12 * time.Second // long enough to be given up
	if *long {
		freeze = time.Minute
	}
	f.through("a tab freezes", freeze, 15*time.Second, []*scriptTab{frozen}, frozen.Freeze)
	frozen.Thaw()

	f.through("a tab reloads", time.Second, 2*time.Second, []*scriptTab{frozen, reloaded}, func() {
		reloaded.Reload()
		reloaded.join()
	})
	f.through("the server restarts", time.Second, 2*time.Second, []*scriptTab{frozen, reloaded}, server.Restart)

	total := browsertest.Eval[int](f.publisher.Tab, "clearInterval(flow), Promise.all(receipts).then((all) => all.length)")
	for _, tab := range tabs {
		f.await(tab, total)
		var want []string
		for number := topicOf(tab); number < total; number += topics {
			want = append(want, strconv.Itoa(number))
		}
		// Unlike a handler, which a crash may call again, the inbox has each once.
		got := browsertest.Eval[[]string](tab.Tab, `network.entries().then((all) => all.map((e) => e.gap ? "gap" : e.name))`)
		if !slices.Equal(got, want) {
			t.Errorf("tab %s has\n%v\nwant\n%v", tab.name, got, want)
		}
		if id := tab.status().ID; id != ids[tab] {
			t.Errorf("tab %s was %s and is now %s", tab.name, ids[tab], id)
		}
	}
}
