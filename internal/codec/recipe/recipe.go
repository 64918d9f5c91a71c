// Package recipe writes queries for people who know no XPath: from words, a county, a place or a
// test's name. It serves the commands, the page and both APIs.
package recipe

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/pathcast/nfa/xpath"
)

// A Recipe is a query on one line, and a name for it that says how the text was understood.
type Recipe struct{ XPath, Label string }

// maxLabel is in characters.
const maxLabel = 120

// Write returns the recipe of a kind: "words", "county", "place" or "failures". Only "county"
// reads the table, which is [Counties] or a copy that was fetched.
func Write(kind, text string, table Table) (r Recipe, err error) {
	if !utf8.ValidString(text) {
		return r, errors.New("the text is not UTF-8")
	}
	switch kind {
	case "words":
		r, err = words(tidy(strings.ReplaceAll(text, "\n", ",")))
	case "county":
		r, err = county(tidy(text), table)
	case "place":
		r, err = place(tidy(text))
	case "failures":
		r = failures(tidy(text))
	default:
		err = fmt.Errorf("there is no recipe %q; there are words, county, place and failures", kind)
	}
	if err != nil {
		return Recipe{}, err
	}
	if _, err := xpath.Compile(r.XPath, nil); err != nil {
		return Recipe{}, errors.New("that is too much for one query; make several of it")
	}
	if label := []rune(r.Label); len(label) > maxLabel {
		r.Label = string(label[:maxLabel-1]) + "…"
	}
	return r, nil
}

func failures(name string) Recipe {
	if name == "" {
		return Recipe{"//testcase[failure or error] | //testsuite/error | //testsuite/failure | /testsuites/error", "Failed tests"}
	}
	has := "[contains(lower-case(normalize-space(.)), " + literal(strings.ToLower(name)) + ")]"
	suite := "//testsuite[@name" + has + "]"
	return Recipe{
		"//testcase[failure or error][(@name | @classname)" + has + "] | " + suite + "/error | " + suite + "/failure",
		"Failed tests: " + name,
	}
}

// tidy leaves single spaces, and none of the invisible marks that come along with pasted text.
func tidy(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == '\u200b' || r == '\ufffe' || r == '\uffff':
			return -1
		}
		return r
	}, text)), " ")
}

// literal quotes any text. XPath 1.0 has no escapes, so one with both kinds of quote is pieced together.
func literal(text string) string {
	switch {
	case !strings.Contains(text, "'"):
		return "'" + text + "'"
	case !strings.Contains(text, `"`):
		return `"` + text + `"`
	}
	return "concat('" + strings.ReplaceAll(text, "'", `', "'", '`) + "')"
}

// anyOf is true if the function is true of the context node and one of the texts.
func anyOf(function string, texts []string) string {
	calls := make([]string, len(texts))
	for i, text := range texts {
		calls[i] = function + "(., " + literal(text) + ")"
	}
	return strings.Join(calls, " or ")
}
