package page

import (
	"fmt"
	"strings"
	"testing"

	bt "example.com/pathcast/internal/harness/browsertest"
)

func TestMapOfMoreThanOneLeafSet(t *testing.T) {
	browser, server := bt.Launch(t), bt.Serve(t)
	u := newUser(t, browser, laptop).join(server.URL)
	const peers, queriesEach = 18, 70
	for peer := range peers {
		args := []string{"subscribe", "--network", server.URL}
		for i := peer * queriesEach; i < (peer+1)*queriesEach; i++ {
			args = append(args, fmt.Sprintf("/catalogue/shelf%d/book%d/title", i%40, i))
		}
		bt.Start(t, args...).WaitText("subscribed")
	}
	u.publish("book.xml", "<catalogue><shelf7><book47><title/></book47></shelf7></catalogue>", "delivered to 1")

	u.push("Map")
	u.Find("region", "The automaton").WaitText("2,562 states")
	u.Find("region", "The ring").WaitText("Leaf set (16)")
	if drawn := len(u.texts(".state")); drawn > 100 {
		t.Errorf("the graph draws %d states at once", drawn)
	}
	equal(t, "the path of the publish", strings.Join(u.texts(".state.visited"), " "), "start /book47 /title1")
	u.WaitFor(`new Set([...document.querySelectorAll(".held")].map(state => getComputedStyle(state).borderColor)).size > 2`)
	u.look("map-large")

	u.Find("searchbox", "Find a state").Fill("book777")
	u.waitTexts(".state", "start", "/catalogue", "/shelf17", "/book777", "/title1")
}
