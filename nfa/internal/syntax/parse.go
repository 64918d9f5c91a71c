package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/pathcast/nfa/internal/xmlchar"
)

const (
	// MaxLength is the length in bytes of the longest query.
	MaxLength = 8 << 10
	// MaxDepth is how deeply brackets and parentheses may nest.
	MaxDepth = 64
)

// A Mistake is the reason why a query was refused.
type Mistake struct {
	Span
	Cause string
	Limit bool
}

// Parse parses a query. It also returns those of the given bindings that the query uses.
func Parse(text string, given Bindings) (x *Expr, used Bindings, mistake *Mistake) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Mistake:
			x, used, mistake = nil, Bindings{}, r
		default:
			panic(r)
		}
	}()
	p := parser{text: text, length: len(text), given: given}
	p.checkText()
	p.skipSpace()
	x = p.or()
	if p.pos < len(text) {
		p.unexpectedAfterOperand(-1)
	}
	return x, p.used, nil
}

// A parser works on characters, because what a token is depends on where it stands: "*" and
// "div" are names or operators. It reports a mistake by panicking with it.
type parser struct {
	text  string
	pos   int // of the next token
	end   int // of the last token
	depth int

	given, used Bindings
	length      int // of the text, and of the values of its variables so far
}

func (p *parser) fail(at Span, format string, args ...any) {
	panic(&Mistake{Span: at, Cause: fmt.Sprintf(format, args...)})
}

func (p *parser) checkText() {
	if len(p.text) > MaxLength {
		cause := fmt.Sprintf("the query is longer than the limit of %d KiB", MaxLength>>10)
		panic(&Mistake{Cause: cause, Limit: true})
	}
	for i, r := range p.text {
		if r == utf8.RuneError && !strings.HasPrefix(p.text[i:], "\uFFFD") {
			p.fail(Span{i, i + 1}, "the byte 0x%02X is not valid UTF-8; save the query as UTF-8", p.text[i])
		}
	}
	if xmlchar.TrimSpace(p.text) == "" {
		p.fail(Span{}, "the query is empty; try a path such as //item")
	}
}

func (p *parser) rest() string { return p.text[p.pos:] }

func (p *parser) at(token string) bool { return strings.HasPrefix(p.rest(), token) }

func (p *parser) skipSpace() {
	for p.pos < len(p.text) && xmlchar.IsSpace(p.text[p.pos]) {
		p.pos++
	}
}

// take consumes a token of the given length and the space after it.
func (p *parser) take(length int) string {
	token := p.rest()[:length]
	p.pos += length
	p.end = p.pos
	p.skipSpace()
	return token
}

func (p *parser) accept(token string) bool {
	if !p.at(token) {
		return false
	}
	p.take(len(token))
	return true
}

// word returns the name without a colon that comes next, if any.
func (p *parser) word() string { return p.rest()[:xmlchar.NameLength(p.rest())] }

func (p *parser) acceptWord(word string) bool {
	return p.at(word) && p.word() == word && p.accept(word)
}

// followedBy reports whether token comes after the next length bytes and any space.
func (p *parser) followedBy(length int, token string) bool {
	return strings.HasPrefix(strings.TrimLeft(p.rest()[length:], " \t\r\n"), token)
}

func (p *parser) deepen(at int) {
	if p.depth++; p.depth > MaxDepth {
		cause := fmt.Sprintf("the query is nested deeper than the limit of %d levels", MaxDepth)
		panic(&Mistake{Span: Span{at, at + 1}, Cause: cause, Limit: true})
	}
}

// open consumes an opening bracket and returns its offset.
func (p *parser) open() int {
	at := p.pos
	p.deepen(at)
	p.take(1)
	return at
}

func (p *parser) close(opened int) {
	if !p.accept(closer(p.text[opened])) {
		p.unexpectedAfterOperand(opened)
	}
	p.depth--
}

func closer(bracket byte) string {
	if bracket == '[' {
		return "]"
	}
	return ")"
}

// combine makes an expression that began at start and has just ended.
func (p *parser) combine(op Op, t Type, start int, args ...*Expr) *Expr {
	x := &Expr{Span: Span{start, p.end}, Op: op, Type: t, Args: args}
	for _, arg := range args {
		x.Uses |= arg.Uses
	}
	return x
}

func (p *parser) or() *Expr  { return p.junction(Or, "or", (*parser).and) }
func (p *parser) and() *Expr { return p.junction(And, "and", (*parser).equality) }

func (p *parser) junction(op Op, word string, operand func(*parser) *Expr) *Expr {
	start := p.pos
	x := operand(p)
	if !p.acceptWord(word) {
		return x
	}
	args := []*Expr{x, operand(p)}
	for p.acceptWord(word) {
		args = append(args, operand(p))
	}
	return p.combine(op, Boolean, start, args...)
}

type operator struct {
	token string
	op    Op
}

var (
	equalities = []operator{{"=", Equal}, {"!=", NotEqual}, {"<>", NotEqual}}
	orderings  = []operator{{"<=", LessOrEqual}, {"<", Less}, {">=", GreaterOrEqual}, {">", Greater}}
	sums       = []operator{{"+", Add}, {"-", Subtract}}
	products   = []operator{{"*", Multiply}, {"div", Divide}, {"mod", Modulo}}
)

func (p *parser) acceptOperator(operators []operator) (Op, bool) {
	for _, o := range operators {
		if !p.at(o.token) || o.op == Less && p.at("<>") {
			continue
		}
		if word := p.word(); word == "" || word == o.token {
			p.take(len(o.token))
			return o.op, true
		}
	}
	return 0, false
}

func (p *parser) equality() *Expr { return p.comparison(equalities, (*parser).ordering) }
func (p *parser) ordering() *Expr { return p.comparison(orderings, (*parser).sum) }

func (p *parser) comparison(operators []operator, operand func(*parser) *Expr) *Expr {
	start, depth := p.pos, p.depth
	x := operand(p)
	for chained := false; ; chained = true {
		at := p.pos
		op, ok := p.acceptOperator(operators)
		if !ok {
			p.depth = depth
			return x
		}
		if chained {
			p.deepen(at)
		}
		x = p.combine(op, Boolean, start, x, operand(p))
	}
}

func (p *parser) sum() *Expr     { return p.arithmetic(sums, (*parser).product) }
func (p *parser) product() *Expr { return p.arithmetic(products, (*parser).unary) }

func (p *parser) arithmetic(operators []operator, operand func(*parser) *Expr) *Expr {
	start := p.pos
	x := operand(p)
	op, ok := p.acceptOperator(operators)
	if !ok {
		return x
	}
	args, ops := []*Expr{x}, []Op(nil)
	for ; ok; op, ok = p.acceptOperator(operators) {
		args, ops = append(args, operand(p)), append(ops, op)
	}
	x = p.combine(Arithmetic, Number, start, args...)
	x.Operators = ops
	return x
}

func (p *parser) unary() *Expr {
	start, signs := p.pos, 0
	for p.accept("-") {
		signs++
	}
	x := p.union()
	if signs == 0 {
		return x
	}
	for range 2 - signs%2 { // an even number of signs still makes a number
		if x.Op == Numeral {
			x.Number, x.Start = -x.Number, start
		} else {
			x = p.combine(Negate, Number, start, x)
		}
	}
	return x
}

func (p *parser) union() *Expr {
	start := p.pos
	x := p.path()
	if !p.at("|") {
		return x
	}
	args := []*Expr{x}
	for p.at("|") && !p.at("||") {
		p.take(1)
		args = append(args, p.path())
	}
	if p.at("||") {
		p.unexpectedAfterOperand(-1)
	}
	for _, arg := range args {
		if arg.Type != NodeSet {
			p.fail(arg.Span, `"|" joins paths, and this is %s; to join conditions write "or"`, arg.Type)
		}
	}
	return p.combine(Union, NodeSet, start, args...)
}

// primary returns nil where a location path begins.
func (p *parser) primary() *Expr {
	start := p.pos
	switch length := numeralLength(p.rest()); {
	case length > 0:
		number := ParseNumber(p.take(length))
		return &Expr{Span: Span{start, p.end}, Op: Numeral, Type: Number, Number: number}
	case p.atLiteral():
		text := p.literal()
		return &Expr{Span: Span{start, p.end}, Op: Literal, Type: String, Text: text}
	case p.at("$"):
		return p.variable()
	case p.at("("):
		opened := p.open()
		x := p.or()
		p.close(opened)
		return x
	}
	name := p.qualifiedName()
	if name == "" || !p.followedBy(len(name), "(") {
		return nil
	}
	if _, isTest := nodeTypes[name]; isTest {
		return nil
	}
	return p.call(name)
}

func (p *parser) atLiteral() bool { return p.at(`"`) || p.at("'") }

func (p *parser) literal() string {
	quote := p.rest()[:1]
	body, _, closed := strings.Cut(p.rest()[1:], quote)
	if !closed {
		if i := strings.IndexAny(body, curlyQuotes); i >= 0 {
			p.pos += 1 + i
			p.refuseForeign()
		}
		p.fail(Span{p.pos, len(p.text)}, "the string is never closed; add %s at its end", quote)
	}
	p.take(len(body) + 2)
	return body
}
