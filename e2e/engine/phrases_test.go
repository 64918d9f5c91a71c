package engine

import (
	"fmt"
	"html"
	"strings"
	"unicode"
)

// phrases asks for words in texts of many scripts, spellings and kinds of markup, and for each
// character that has another case by that one. It ends with points on and beside borders.
func phrases() (questions []question) {
	ask := func(document, query string) { questions = append(questions, question{[]byte(document), query}) }
	for text, sought := range map[string]string{
		"He said: AI-made rain. Trump’s  heat\n pump":                    "ai|aid|made r*|trump's|trumps|heat pump",
		"Mayor&#8217;s plan for AT&amp;T&nbsp;&copy &notes":              "mayor's|at&t|amp|notes",
		`<p>A <a href="/world">so<b>lar</b></a></p><p>farm`:              "a solar farm|world|solarfarm",
		"Vitamin C, .NET, F# and 5 € 🔥":                                  "c|c++|.net|f#|€|🔥",
		"Cafe\u0301 STRASSE Łódź İzmir co\u00adop ﬁre Ｇｏ ΑΘΗΝΑΣ":         "café|Straße|lodz|izmir|coop|fire|go|αθήνας|caf",
		"東京で地震。新iPhone発売、ガス แผ่นดินไหว":                                  "東京|京都|震新|iphone|ｶﾞｽ|カス|ดินไหว",
		"दिल्ली में भूकंप زِلْزَال \u1112\u1161\u11ab\u1100\u116e\u11a8": "भूकंप|भकप|زلزال|한국|하*",
	} {
		for phrase := range strings.SplitSeq(sought, "|") {
			ask("<a>"+html.EscapeString(text)+"</a>", `/a[mentions(., "`+phrase+`")]`)
		}
	}
	for _, r := range unicode.CaseRanges {
		c := rune(r.Lo)
		ask(fmt.Sprintf("<a>x%cx</a>", c), fmt.Sprintf("/a[mentions(., 'x%cx')]", unicode.SimpleFold(c)))
	}
	for i := range 40 {
		ask("<a><circle>60,179.9 20</circle></a>", fmt.Sprintf("/a[covers(*, %.7f, 179.9)]", 60.179862+float64(i)/1e7))
	}
	return questions
}
