package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const curlyQuotes = "‘’‚‛“”„‟«»`´"

// foreign lists what people bring from other languages, and how to mend it.
var foreign = []struct{ token, advice string }{
	{"&&", `write "and" for "&&"`},
	{"||", `write "or" for "||"`},
	{"&lt;", `write "<" for "&lt;": a query is not XML`},
	{"&gt;", `write ">" for "&gt;": a query is not XML`},
	{"!", `write not(…) to negate, and "!=" for "is not equal to"`},
	{"≠", `write "!=" for "≠"`},
	{"≤", `write "<=" for "≤"`},
	{"≥", `write ">=" for "≥"`},
	{"–", `write a plain "-" for the dash`},
	{"%", `write "mod" for "%"`},
	{`\`, `steps are joined with "/", and a string has no escapes: put one that holds ' in double quotes`},
	{"$", `a variable is a value and cannot be a step; write *[local-name() = $name]`},
}

var foreignWords = map[string]string{"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

// nextToken returns the span of the word or character that comes next.
func (p *parser) nextToken() Span {
	_, size := utf8.DecodeRuneInString(p.rest())
	return p.next(max(size, len(p.word())))
}

// refuseForeign fails if what comes next has no place anywhere in XPath.
func (p *parser) refuseForeign() {
	r, _ := utf8.DecodeRuneInString(p.rest())
	switch {
	case p.rest() == "" || p.at("!="):
		return
	case strings.ContainsRune(curlyQuotes, r):
		p.fail(p.nextToken(), `%c is a curly or slanted quote; use the straight ' or "`, r)
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		p.fail(p.nextToken(), "%U is an invisible character; delete it, or type a plain space", r)
	}
	for _, f := range foreign {
		if p.at(f.token) {
			p.fail(p.next(len(f.token)), "%s", f.advice)
		}
	}
}

// missing fails where an operand or a name should have begun.
func (p *parser) missing(what string) {
	p.refuseForeign()
	before, at := p.text[:p.end], p.nextToken()
	switch {
	case p.rest() == "":
		_, size := utf8.DecodeLastRuneInString(before)
		p.fail(Span{p.end - size, p.end}, "the query ends too early: %s must follow", what)
	case strings.HasSuffix(before, "=") && p.at("="):
		p.fail(Span{p.end - 1, at.End}, `write "=" for "=="`)
	case strings.HasSuffix(before, "=") && (p.at("<") || p.at(">")):
		p.fail(Span{p.end - 1, at.End}, `write "%s=" for "=%[1]s"`, p.rest()[:1])
	case p.at("["):
		p.fail(at, "a predicate needs a step before it, as in *[…]")
	}
	p.fail(at, "expected %s, found %q", what, p.text[at.Start:at.End])
}

// unexpectedAfterOperand fails where an expression has ended and something other than its
// closing bracket follows. The bracket opened at an offset, or -1 at the top level.
func (p *parser) unexpectedAfterOperand(opened int) {
	p.refuseForeign()
	at, word := p.nextToken(), p.word()
	closing := p.rest() == "" || p.at("]") || p.at(")")
	switch lower := strings.ToLower(word); {
	case closing && opened >= 0:
		p.fail(Span{opened, opened + 1}, "this %q is never closed; add %q", p.text[opened:opened+1], closer(p.text[opened]))
	case closing:
		p.fail(at, "this %q closes nothing; remove it, or add the opening bracket", p.rest()[:1])
	case lower == "and" || lower == "or" || lower == "div" || lower == "mod":
		p.fail(at, "write %q in lower case", lower)
	case foreignWords[word] != "":
		p.fail(at, "write %q for %q", foreignWords[word], word)
	case strings.HasPrefix(lower, "e") && p.end == p.pos && numeralLength(p.text[p.pos-1:p.pos]) == 1:
		p.fail(at, "numbers have no exponent; write all the digits")
	case p.at("["):
		p.fail(at, "a predicate needs a step before it, as in *[…]")
	case word != "":
		p.fail(at, `expected an operator such as "=" or "and" before %s; text must be in quotes`, word)
	}
	p.fail(at, "expected an operator, found %q", p.text[at.Start:at.End])
}

func didYouMean(name string, known iter.Seq[string], suffix string) string {
	if best := Nearest(name, known); best != "" {
		return "; did you mean " + best + suffix + "?"
	}
	return ""
}

// Nearest returns the known name of which name is most likely a misspelling, or "".
func Nearest(name string, known iter.Seq[string]) string {
	const longest = 64 // bounds the cost of a comparison
	name = strings.ToLower(name[strings.IndexByte(name, ':')+1:])
	best, least := "", min((len(name)+1)/3, 2)
	for candidate := range known {
		if len(name) > longest || max(len(name)-len(candidate), len(candidate)-len(name)) > least {
			continue
		}
		d := editDistance(name, strings.ToLower(candidate))
		if d < least || d == least && (best == "" || candidate < best) {
			best, least = candidate, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
