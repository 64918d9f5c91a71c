package recipe

import (
	"strings"
)

// Recognise returns the kind and text from which the first release's page wrote exactly this query.
// Those queries matched parts of words and missed alerts, so the page writes them anew.
func Recognise(query string) (kind, text string, ok bool) {
	const textIs, tokenIs = "contains(lower-case(normalize-space(.)), ", "contains-token(., "
	if texts, tests := arguments(query, textIs); len(texts) > 0 {
		half := (len(texts) + 1) / 2
		test := "[" + strings.Join(tests[:half], " or ") + "]]"
		switch query {
		case "//item[(title | description | content:encoded)" + test + " | //entry[(title | summary | content)" + test:
			return "words", strings.Join(texts[:half], ", "), true
		case "//testcase[failure or error][(@name | @classname)[" + tests[0] + "]]":
			return "failures", texts[0], true
		}
	}
	if codes, tests := arguments(query, tokenIs); len(codes) > 0 {
		severe, coded := "[severity = 'Severe' or severity = 'Extreme']", "geocode/value["+tests[0]+"]]"
		if query == "//alert[status = 'Actual']/info"+severe+"[area/"+coded+" | /feed/entry[status = 'Actual']"+severe+"["+coded {
			return "county", codes[0], true
		}
	}
	if query == "//testcase[failure or error]" {
		return "failures", "", true
	}
	return "", "", false
}

// arguments finds the calls that start so and end in a [literal], and returns their texts and themselves.
func arguments(query, start string) (texts, calls []string) {
	for {
		_, rest, found := strings.Cut(query, start)
		if !found {
			return texts, calls
		}
		var text string
		if pieces, isPieced := strings.CutPrefix(rest, "concat('"); isPieced {
			pieces, query, _ = strings.Cut(pieces, "'))")
			text = strings.ReplaceAll(pieces, `', "'", '`, "'")
		} else if query = rest; rest != "" {
			text, query, _ = strings.Cut(rest[1:], rest[:1])
		}
		texts, calls = append(texts, text), append(calls, start+literal(text)+")")
	}
}
