package browsertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/pathcast/internal/harness/netns"
)

func TestMain(m *testing.M) { netns.Main(m) }

const form = `<!doctype html><link rel=icon href="data:,">
<label>Word <input id=word value=old></label> <button onclick="add(word.value)">Add</button>
<label>Files <input type=file onchange="add(this.files[0].name)"></label>
<ul id=list aria-label=Words></ul>
<script>
const add = (text) => { list.appendChild(document.createElement("li")).textContent = text; };
ondragover = (event) => event.preventDefault();
ondrop = async (event) => { event.preventDefault(); add(await event.dataTransfer.files[0].text()); };
onpagehide = () => { localStorage.left = "yes"; };
document.onfreeze = () => add("frozen");
</script>`

// The faults of other tests prove nothing unless they really happen.
func TestTabsDoWhatTheyAreTold(t *testing.T) {
	browser := Launch(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, form) }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "chosen.txt")
	must(t, os.WriteFile(file, []byte("dropped"), 0o600))

	tab := browser.Open(server.URL)
	words := tab.Find("list", "Words")
	tab.Find("textbox", "Word").Fill("typed")
	tab.Find("button", "Add").Click()
	tab.Find("button", "Files").SetFiles(file)
	tab.Drop(file)
	words.WaitItem("dropped")
	tab.Freeze()
	tab.Thaw()
	words.WaitItem("frozen")
	if got, want := words.Items(), []string{"typed", "chosen.txt", "dropped", "frozen"}; !slices.Equal(got, want) {
		t.Errorf("the list has %q, want %q", got, want)
	}
	if sum := Eval[int](tab, "async (a, b) => a + b", 1, 2); sum != 3 {
		t.Errorf("1 + 2 = %d", sum)
	}

	tab.Run(`console.error("spilt")`)
	Eventually(t, func() error {
		if errors := tab.ConsoleErrors(); len(errors) != 1 {
			return fmt.Errorf("the console has %q", errors)
		}
		return nil
	})

	browser.Open(server.URL).Close()
	tab.WaitFor("localStorage.left")
	stranger := browser.NewProfile().Open(server.URL)
	if Eval[bool](stranger, `"left" in localStorage`) {
		t.Error("two profiles share their storage")
	}
	stranger.Kill()
	tab.WaitFor("localStorage.left")
}
