package xpath_test

import (
	"fmt"
	"html"
	"testing"

	"example.com/pathcast/nfa"
	"example.com/pathcast/nfa/xmldoc"
	"example.com/pathcast/nfa/xpath"
)

// holds asks the evaluator and the automaton, which must agree.
func holds(t *testing.T, document string, meta map[string]string, query string) bool {
	t.Helper()
	d, err := xmldoc.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	q, err := xpath.Compile(query, nil)
	if err != nil {
		t.Fatal(err)
	}
	d = d.WithMeta(meta)
	m := nfa.NewMatcher()
	m.Add(q)
	matched, err := q.Match(d)
	if result := m.Match(d); err != nil || matched != (len(result.Matched) == 1) {
		t.Errorf("%s on %s: evaluated as %v (%v), and matched as %v", query, document, matched, err, result)
	}
	return matched
}

func TestMentions(t *testing.T) {
	for _, c := range []struct {
		text    string
		yes, no []string
	}{
		{"He said: AI-made rain.", []string{"ai", "AI made", "said ai", "rain.", "ra*", "made r*"}, []string{"aid", "mad", "ain*", "rain made", "he ai", "", "*", "?!"}},
		{"Trump’s  heat\n pump", []string{"Trump's", "trumpʼs", "trump", " heat   pump "}, []string{"trumps", "heatpump"}},
		{"Mayor&#8217;s plan for AT&amp;T", []string{"mayor's", "at&t", "AT & T"}, []string{"amp", "8217", "at t"}},
		{`<p>A <a href="https://example.org/world">so<b>lar</b></a></p><p>farm</p><script>x</script>`, []string{"a solar farm"}, []string{"world", "href", "p", "x", "solarfarm"}},
		{"Vitamin C, .NET and F#", []string{"c", ".net", "f#"}, []string{"c++", "c#", ".and"}},
		{"ΣΕΙΣΜΟΣ ΣΤΗΝ ΑΘΗΝΑ", []string{"σεισμός", "σεισμος", "αθήνα", "σεισ*"}, []string{"σεισμό"}},
		{"Cafe\u0301 STRASSE Łódź İzmir co\u00adop ﬁre Acme™ Ｇｏ", []string{"café", "Straße", "lodz", "izmir", "coop", "fire", "acme go"}, []string{"caf", "op"}},
		{"東京で地震。新iPhone発売、ガス", []string{"東京", "地震", "京で", "iphone", "ｶﾞｽ", "地震。新"}, []string{"京都", "震新", "phone", "カス"}},
		{"แผ่นดินไหวที่เชียงใหม่", []string{"ดินไหว", "เชียงใหม่"}, []string{"ดนไหว"}},
		{"दिल्ली में भूकंप", []string{"भूकंप"}, []string{"भकप", "दिल"}},
		{"زِلْزَال قوي", []string{"زلزال"}, []string{"زل"}},
		{"\u1112\u1161\u11ab\u1100\u116e\u11a8 지진이", []string{"한국", "지진*"}, []string{"지진", "하*"}},
	} {
		for want, phrases := range map[bool][]string{true: c.yes, false: c.no} {
			for _, phrase := range phrases {
				for _, nodes := range []string{"t", "string(t[2])"} {
					query := `/r[mentions(` + nodes + `, "` + phrase + `")]`
					if holds(t, "<r><t>first</t><t>"+html.EscapeString(c.text)+"</t></r>", nil, query) != want {
						t.Errorf("%s on %q: want %v", query, c.text, want)
					}
				}
			}
		}
	}
}

func TestMentionsKeepsNodesAndElementsApart(t *testing.T) {
	const document = `<r k="Red fox"><a>heat</a><a>pump</a><c><p>one</p><p>t<i>w</i>o</p></c></r>`
	for query, want := range map[string]bool{
		"mentions(//a, 'heat pump')": false, "mentions(//c, 'one two')": true, "mentions(/, 'heatpump')": false,
		"mentions(/r/@k, 'fox')": true, "mentions(/r, 'fox')": false, "mentions(/r, //a[2])": true,
	} {
		if holds(t, document, nil, query) != want {
			t.Errorf("%s: want %v", query, want)
		}
	}
}

func TestCovers(t *testing.T) {
	type points [][2]float64
	for _, c := range []struct {
		area    string
		in, out points
	}{
		{"<polygon>0,0 0,4 4,4 2,2 4,0 0,0</polygon>", points{{1, 2}, {3, 0.5}, {0, 0}, {2, 2}, {3, 3}, {2, 4}}, points{{3, 2}, {-1, 2}, {5, 4}, {1, 182}, {91, 0}}},
		{"<g:polygon>\n32 -118 33 -118\n33 -117 32 -117</g:polygon>", points{{32.7, -117.1}}, points{{32.7, 117.1}}},
		{"<polygon>-15,177 -15,-178 -20,-178 -20,177 -15,177</polygon>", points{{-17, 179}, {-17, -179}, {-17, 180}, {-17, -180}}, points{{-17, 0}, {-17, 176}, {-17, -177}}},
		{"<polygon>-15,177 -15,182 -20,182 -20,177</polygon>", points{{-17, -179}}, points{{-17, 0}}},
		{"<polygon>80,0 80,120 80,-120 80,0</polygon>", points{{85, 33}, {90, 0}}, points{{75, 33}, {-85, 0}}},
		{"<polygon>-70,0 -70,120 -70,-120</polygon>", points{{-85, 33}}, points{{-60, 33}, {85, 0}}},
		{"<polygon>-90,-180 90,-180 90,180 -90,180 -90,-180</polygon>", points{{0, 0}, {50, -179}}, nil},
		{"<circle>60,179.9 20</circle>", points{{60, -179.8}, {60.17, 179.9}}, points{{60, -179.7}, {60.19, 179.9}, {60.15, -179.8}}},
		{"<circle>89.9,0 50</circle>", points{{89.9, 180}}, points{{89, 0}}},
		{"<circle>10,10 0</circle>", points{{10, 10}}, points{{10, 10.0001}}},
		{"<circle>0,0 30000</circle>", points{{0, 180}, {90, 0}}, nil},
		{"<g:circle>0 0 500</g:circle>", points{{0.004, 0}}, points{{0.005, 0}}},
		{"<g:box>10 170 20 -170</g:box>", points{{15, 175}, {10, -170}}, points{{15, 0}, {21, 175}}},
		{"<g:box>-90 -180 90 180</g:box>", points{{15, 0}}, nil},
		{"<polygon/><polygon>0,0 0,4 x,4</polygon><polygon>0,0 0,4 99,4</polygon><circle>1,1 NaN</circle><line>0,0 0,4 4,4</line>", nil, points{{1, 1}, {1, 3}}},
	} {
		for want, list := range map[bool]points{true: c.in, false: c.out} {
			for _, p := range list {
				query := fmt.Sprintf("covers(/r/*, %v, %v)", p[0], p[1])
				if holds(t, `<r xmlns:g="http://www.georss.org/georss">`+c.area+"</r>", nil, query) != want {
					t.Errorf("%s on %s: want %v", query, c.area, want)
				}
			}
		}
	}
}

func TestMetaIsDecidedForEachDocument(t *testing.T) {
	for _, query := range []string{"meta('source') = 'x'", "/*[meta('source') = 'x']", "/r[meta('source')]", "mentions(meta('source'), 'X')"} {
		if !holds(t, "<r/>", map[string]string{"source": "x"}, query) || holds(t, "<r/>", nil, query) {
			t.Errorf("%s does not follow the document's meta", query)
		}
		q, _ := xpath.Compile(query, nil)
		if _, structural := q.Triggers(); structural {
			t.Errorf("%s would be decided by an outline", query)
		}
	}
}
