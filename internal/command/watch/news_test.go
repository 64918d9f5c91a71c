package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
	"example.com/pathcast/peer"
)

// brief writes an item as "title guid link day", with - for what it lacks. More XML may follow a |.
func brief(line string) string {
	fields, more, _ := strings.Cut(line, "|")
	formats := []string{"<title>%s</title>", "<guid>%s</guid>", "<link>%s</link>", "<pubDate>%s Jan 2026 08:00 GMT</pubDate>"}
	for i, field := range slices.Backward(strings.Fields(fields)) {
		if field != "-" {
			more = fmt.Sprintf(formats[i], strings.ReplaceAll(field, "&", "&amp;")) + more
		}
	}
	return more
}

var itemTitle = regexp.MustCompile(`<title>([^<]*)|name="([^"]*)"`)

// news polls, and says what was published: a title, after "=" if it has the key of an earlier one.
func (r *rig) news(keys map[string]bool) string {
	r.Helper()
	r.poll()
	var all []string
	for _, d := range r.documents {
		name := "?"
		if match := itemTitle.FindSubmatch(d.Bytes); match != nil {
			name = string(match[1]) + string(match[2])
		}
		if d.Key == "" || keys[d.Key] {
			name = "=" + name
		}
		all, keys[d.Key] = append(all, name), true
	}
	return strings.Join(all, " ")
}

func TestWhatIsNews(t *testing.T) {
	const (
		views    = `|<m:community xmlns:m="urn:m"><m:statistics views="%d"/></m:community><updated>2026-01-0%[1]dT00:00:00Z</updated>`
		comments = `|<s:comments xmlns:s="urn:s">%d</s:comments><description>Points: %[1]d # Comments: %[1]d, and %[1]d likes</description>`
		tracked  = `|<description><![CDATA[<a href="//a.example/?utm_id=%d">b</a><img src="/c.gif?%[1]d"><img width="1" src="/%[1]d">]]></description>`
	)
	f := fmt.Sprintf
	// Each step is a feed, with ; between its items, and what it gives.
	for name, steps := range map[string][][2]string{
		"one guid on all":       {{"B x /b 2; A x /a 1", "A B"}, {"C x /c 3; B x /b 2", "C"}, {"C x /c 3 |<p>!</p>; D x /d 4", "=C D"}},
		"one guid, one by one":  {{"A x /a 1", "A"}, {"B x /b 2", "B"}, {"C x /c 3", "C"}, {"A x /a 1", ""}},
		"one guid and one link": {{"A x /a", "A"}, {"B x /a; A x /a", "B"}, {"C x /a", "C"}},
		"one link on all":       {{"B - / 1; A - / 1", "A B"}, {"D - / 2; C - / 2; B - / 1", "C D"}},
		"the front page":        {{"A - / 1", "A"}, {"B - / 2", "B"}},
		"a weekly notice":       {{"A - /a 1", "A"}, {"A - /a 8; A - /a 1", "A"}, {"A - /a 15", "=A"}},
		"the same alarm again":  {{"A 1 /a", "A"}, {"A 2 /a", "A"}, {"A 3 /a 3", "A"}, {"A 4 /a 4", "A"}},
		"links by number":       {{"A - /?id=1 1", "A"}, {"A - /?id=2 1", "A"}},
		"only content":          {{"|<t>a &amp; b</t>", "?"}, {"|\n <t><![CDATA[a &\n b]]></t>", ""}, {"|<t>c</t>", "?"}},
		"an extension's id":     {{`A - /a |<x:id xmlns:x="urn:x">1</x:id>`, "A"}, {`B - /b |<x:id xmlns:x="urn:x">1</x:id>`, "B"}},
		"an enclosure":          {{`A 1 |<enclosure url="/a?Expires=1"/>`, "A"}, {`A 1 |<enclosure url="/a?Expires=2"/>`, ""}, {`A 1 |<enclosure url="/b"/>`, "=A"}},

		"known tracking":    {{"A - /a?p=1&utm_term=1#xtor=1", "A"}, {"A - /a?p=1&fbclid=2", ""}},
		"unknown tracking":  {{"B - /b?z=1; A - /a?z=1", "A B"}, {"C - /c?z=2; B - /b?z=2; A - /a?z=2", "C"}},
		"https":             {{"A http://a.example/a http://a.example/a", "A"}, {"A https://a.example/a https://a.example/a", ""}},
		"another domain":    {{"B 2 //a.example/b; A 1 //a.example/a", "A B"}, {"B 2 //b.example/b; A 1 //b.example/a", ""}},
		"new guids":         {{"A 1 /a 1", "A"}, {"B 3 /b 2; A 2 /a 1", "B"}, {"B 5 /b 2 |<p>!</p>; A 4 /a 1", "=B"}},
		"new undated guids": {{"B 2 /b; A 1 /a", "A B"}, {"C 5 /c; B 4 /b; A 3 /a", "C"}},

		"green, red, green": {{"Green 1 /a 1", "Green"}, {"Red 1 /a 2", "=Red"}, {"Green 1 /a 1", "=Green"}},
		"without a guid":    {{"Green - /a 1", "Green"}, {"Red - /a 2", "=Red"}},
		"a level":           {{"A 1 |<level>1</level>", "A"}, {"A 1 |<level>2</level>", "=A"}},
		"a number of dead":  {{"A 1 |<p>3 dead</p>", "A"}, {"A 1 |<p>30 dead</p>", "=A"}},
		"angle brackets":    {{"A 1 |<p>&lt;green></p>", "A"}, {"A 1 |<p>&lt;red></p>", "=A"}},
		"a mended link":     {{"A 1 /a", "A"}, {"A 1 /b", "=A"}},
		"a new headline":    {{"A 1 /a 1", "A"}, {"B 1 /b 1", "=B"}},

		"views":             {{f("A 1"+views, 1), "A"}, {f("A 1"+views, 2), ""}},
		"comments":          {{f("A 1"+comments, 1), "A"}, {f("A 1"+comments, 20), ""}},
		"tracking in HTML":  {{f("A 1"+tracked, 1), "A"}, {f("A 1"+tracked, 2), ""}},
		"another spelling":  {{"A 1 |<updated>2026-01-01T00:00:00Z</updated>", "A"}, {"A 1 |<updated>2026-01-01T01:00:00+01:00</updated>", ""}},
		"all stamped anew":  {{"B 2 /b 1; A 1 /a 1", "A B"}, {"B 2 /b 2; A 1 /a 2", ""}},
		"one stamped often": {{"A 1 /a 1", "A"}, {"A 1 /a 2", "=A"}, {"A 1 /a 3", ""}, {"A 1 /a 4", ""}},

		"by date":             {{"B 2 /b 2; C 3 /c 3; A 1 /a 1", "A B C"}},
		"a feed that appends": {{"A 1", "A"}, {"A 1; B 2; C 3", "B C"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := watchSite(t)
			keys := map[string]bool{}
			for _, step := range steps {
				var items []string
				for line := range strings.SplitSeq(strings.ReplaceAll(step[0], "&amp; ", "&amp;\x00"), "; ") {
					items = append(items, brief(strings.ReplaceAll(line, "\x00", " ")))
				}
				s.serve(feedOf(items...))
				if got := r.news(keys); got != step[1] {
					t.Fatalf("%q gave %q, want %q; notes: %q", step[0], got, step[1], r.notes)
				}
			}
			r.expect()
		})
	}
}

func TestUpdatesPublishesEveryNewUpdateTime(t *testing.T) {
	r, s := watchSite(t)
	r.Updates = true
	for day := 1; day <= 3; day++ {
		s.serve(feedOf(brief(fmt.Sprint("B 2 /b ", day)), brief(fmt.Sprint("A 1 /a ", day))))
		r.expect("A", "B")
		r.expect()
	}
}

func each(t *testing.T, text string) *xpath.Query {
	t.Helper()
	query, err := xpath.Compile(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func TestAReportThatTurnsRedIsNews(t *testing.T) {
	r, write := watchFolder(t)
	r.Each, r.Backlog = each(t, "//testsuite"), true
	keys := map[string]bool{}
	for _, step := range []struct{ cart, want string }{{"", "cart shop"}, {"<failure>\x1b[31m!</failure>", "=cart"}, {"", "=cart"}} {
		write("r.xml", `<testsuites><testsuite id="0" name="cart">`+step.cart+`</testsuite><testsuite id="0" name="shop"/></testsuites>`)
		if got := r.news(keys); got != step.want {
			t.Fatalf("got %q, want %q", got, step.want)
		}
	}
}

func TestElementsAlikeInOtherPlacesAreToldApart(t *testing.T) {
	r, write := watchFolder(t)
	r.Each, r.Backlog = each(t, "//level"), true
	keys := map[string]bool{}
	for _, step := range [][3]string{{"low", "low", "x y"}, {"high", "low", "=x"}, {"low", "high", "=x =y"}} {
		write("r.xml", fmt.Sprintf(`<a><at name="x"><level>%s</level></at><at name="y"><level>%s</level></at></a>`, step[0], step[1]))
		if got := r.news(keys); got != step[2] {
			t.Fatalf("got %q, want %q", got, step[2])
		}
	}
}

func TestTwoFeedsWithTheSameGuidsDoNotReplaceEachOther(t *testing.T) {
	var documents []peer.Document
	for range 2 {
		r, s := watchSite(t)
		s.serve(rss("a & b"))
		r.poll()
		documents = append(documents, r.documents...)
	}
	if a, b := documents[0], documents[1]; a.Key == b.Key || a.Meta["source"] != "News" || fmt.Sprint(a.Mended) != `[line 1: a bare "&"]` {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestAnErrorInPlaceOfTheItemsIsAFailure(t *testing.T) {
	for _, test := range []struct {
		each, first, then string
		fails             bool
	}{
		{"//item", rss("a"), "<error>API key expired</error>", true},
		{"//item", "<error>API key expired</error>", "<error>API key expired</error>", true},
		{"//item", rss("a"), "<status>API key expired</status>", true},
		{"/rss/channel/item[title]", "<status/>", "<status>API key expired</status>", true},
		{"/r/q", "<r><q/></r>", "<r><error>API key expired</error></r>", true},
		{"//item", rss("a"), rss(), false},
		{"//q", "<r/>", "<r><error>0</error></r>", false},
		{"/r/q | /s/q", "<r><q/></r>", "<s/>", false},
	} {
		s := newSite(t)
		r := newRig(t, s.URL)
		r.Each = each(t, test.each)
		s.serve(test.first)
		r.expect()
		s.serve(test.then)
		if r.expect(); (r.report.Err != nil) != test.fails {
			t.Errorf("%+v: got %v", test, r.report.Err)
		} else if test.fails {
			r.noted("API key expired")
		}
	}
}

func TestLinksResolveWithoutGivingTheAddressAway(t *testing.T) {
	for _, test := range []struct{ head, want string }{
		{"<link>https://town.example/news/</link>", "https://town.example/news/pool"},
		{"", "SERVER/pool"},
		{"<link>SERVER/hush/K3Y42/feed.xml</link>", "SERVER/pool"},
		{"<link>https://town.example/K3Y42/</link>", "https://town.example/pool"},
	} {
		s := newSite(t)
		r := newRig(t, strings.Replace(s.URL, "//", "//me:word@", 1)+"/hush/K3Y42/feed.xml")
		r.Backlog = true
		s.serve("<rss><channel>" + strings.ReplaceAll(test.head, "SERVER", s.URL) + "<item><link>pool</link></item></channel></rss>")
		r.poll()
		mustMatch(t, r.published[0], "//item[link = '"+strings.ReplaceAll(test.want, "SERVER", s.URL)+"']")

		s.serve(`<feed xml:base="/hush/K3Y42/"><entry><link href="fair"/></entry></feed>`)
		if r.poll(); strings.Contains(r.published[0], "K3Y42") || !strings.Contains(r.published[0], s.URL+"/fair") {
			t.Errorf("got %s", r.published[0])
		}
	}
}

func TestALongFeedIsStreamed(t *testing.T) {
	r, s := watchSite(t)
	const count = 90
	var items, want []string
	for i := range count {
		items = append(items, brief(fmt.Sprintf("%d&%[1]d %[1]d |<p>%s</p>", count-i, strings.Repeat("x", xmldoc.MaxSize/(count-5)))))
		want = append(want, fmt.Sprintf("%d&amp;%[1]d", i+1))
	}
	feed := strings.ReplaceAll(feedOf(items...), "&amp;", "&")
	s.serve(strings.TrimSuffix(feed, "</rss>"))
	r.expect()
	r.noted("ends before")
	s.serve(feed)
	if r.expect(want...); r.documents[0].Meta["source"] != "News" {
		t.Errorf("its source is %q", r.documents[0].Meta["source"])
	}
}

func TestAPollThatFindsNothingNewWritesNothing(t *testing.T) {
	r, s := watchSite(t)
	serve := func(n int) {
		s.serve(feedOf(brief(fmt.Sprintf("A guid%d /a?utm_id=%[1]d 1 |<views>%[1]d</views>", n))), "ETag", fmt.Sprintf(`"%d"`, n))
	}
	var err error
	if r.Records, err = OpenRecords(r.dir); err != nil {
		t.Fatal(err)
	}
	defer r.Records.Close()
	w, err := open(t.Context(), []Source{r.source}, r.Config)
	if err != nil {
		t.Fatal(err)
	}
	var written []byte
	for n := range 4 {
		serve(n)
		if _, err := w.pollOnce(t.Context(), w.all[0]); err != nil {
			t.Fatal(err)
		}
		file, err := os.ReadFile(filepath.Join(r.dir, fileName))
		if err != nil || n > 0 && !slices.Equal(file, written) || len(r.published) != 1 {
			t.Fatalf("poll %d wrote, or published %q (%v)", n, r.published, err)
		}
		written = file
	}
}
