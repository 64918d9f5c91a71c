package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/pathcast/nfa/xpath"
)

// What a reader sees of each kind of item. The names have no prefix, so "description" is also
// media:description. Links, ids, dates and categories are left out.
var readable = []struct{ item, parts string }{
	{"//item", "title | description | encoded | summary | subtitle | */description"},
	{"//entry", "title | summary | content | description | */description | event | areaDesc"},
	{"//alert/info", "headline | event | description | instruction | area/areaDesc"},
}

const (
	separators = ",;，、；،؛"
	quotes     = `"“”„«»「」`
	minuses    = "-−–"
)

func words(text string) (Recipe, error) {
	wanted, unwanted := phrases(text)
	if len(wanted) == 0 {
		return Recipe{}, errors.New(`write at least one word to look for, as in: AI, "heat pump", -sponsored`)
	}
	for _, phrase := range slices.Concat(wanted, unwanted) {
		if q, err := xpath.Compile(anyOf("mentions", []string{phrase}), nil); err == nil && len(q.Warnings(nil)) > 0 {
			return Recipe{}, fmt.Errorf("there is no word in “%s”", phrase)
		}
	}
	for _, phrase := range unwanted {
		if slices.ContainsFunc(wanted, func(other string) bool { return strings.EqualFold(phrase, other) }) {
			return Recipe{}, fmt.Errorf("“%s” is both asked for and left out", phrase)
		}
	}
	var paths []string
	for _, kind := range readable {
		path := kind.item + "[(" + kind.parts + ")[" + anyOf("mentions", wanted) + "]]"
		if len(unwanted) > 0 {
			path += "[not((" + kind.parts + ")[" + anyOf("mentions", unwanted) + "])]"
		}
		paths = append(paths, path)
	}
	label := strings.Join(wanted, ", ")
	if len(unwanted) > 0 {
		label += ", but not " + strings.Join(unwanted, ", ")
	}
	return Recipe{strings.Join(paths, " | "), label}, nil
}

// phrases reads a list as people type one. A phrase ends at a comma or OR, and before a word that
// starts with a quote or a minus. Within quotes nothing is special.
func phrases(text string) (wanted, unwanted []string) {
	for rest := []rune(text); len(rest) > 0; {
		if rest[0] == ' ' || isOneOf(rest[0], separators) {
			rest = rest[1:]
			continue
		}
		list := &wanted
		if excludes(rest) {
			list, rest = &unwanted, rest[1:]
		}
		var phrase string
		phrase, rest = cutPhrase(rest)
		// To mentions all punctuation is alike, and one literal can be indexed where concat cannot.
		if phrase = strings.ReplaceAll(phrase, `"`, "”"); phrase != "" && !slices.Contains(*list, phrase) {
			*list = append(*list, phrase)
		}
		if startsWith(rest, " OR ") {
			rest = rest[len(" OR "):]
		}
	}
	return wanted, unwanted
}

func cutPhrase(text []rune) (phrase string, rest []rune) {
	if isOneOf(text[0], quotes) {
		if n := slices.IndexFunc(text[1:], func(r rune) bool { return isOneOf(r, quotes) }); n >= 0 {
			return strings.TrimSpace(string(text[1 : 1+n])), text[n+2:]
		}
		text = text[1:]
	}
	end := 0
	for end < len(text) && !endsPhrase(text, end) {
		end++
	}
	return strings.TrimSpace(string(text[:end])), text[end:]
}

func endsPhrase(text []rune, i int) bool {
	next := text[i+1:]
	if text[i] == ' ' {
		return len(next) > 0 && isOneOf(next[0], quotes) || excludes(next) || startsWith(next, "OR ")
	}
	thousands := text[i] == ',' && i > 0 && unicode.IsDigit(text[i-1]) && digitsAtStart(next) == 3
	return isOneOf(text[i], separators) && !thousands
}

// excludes tells "-sponsored" from a dash, and from the sign of "-5".
func excludes(text []rune) bool {
	return len(text) > 1 && isOneOf(text[0], minuses) && text[1] != ' ' && !unicode.IsDigit(text[1])
}

func digitsAtStart(text []rune) (n int) {
	for n < len(text) && unicode.IsDigit(text[n]) {
		n++
	}
	return n
}

func isOneOf(r rune, set string) bool { return strings.ContainsRune(set, r) }

func startsWith(text []rune, ascii string) bool {
	return len(text) >= len(ascii) && string(text[:len(ascii)]) == ascii
}
