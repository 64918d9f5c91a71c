package syntax

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"
)

// Bindings give prefixes their URIs, and variables their values.
type Bindings struct {
	Namespaces map[string]string
	Variables  map[string]any
}

// variable returns the constant that a variable is bound to, so no later stage knows of variables.
func (p *parser) variable() *Expr {
	start := p.pos
	p.pos++
	name := p.word()
	p.take(len(name))
	x := &Expr{Span: Span{start, p.end}}
	given, bound := p.given.Variables[name]
	switch {
	case name == "":
		p.fail(x.Span, `a variable's name must follow "$"`)
	case !bound:
		p.fail(x.Span, "the variable $%s has no value (--var %s=VALUE on the command line)%s",
			name, name, didYouMean(name, maps.Keys(p.given.Variables), ""))
	}
	value := plainValue(given)
	switch value := value.(type) {
	case string:
		x.Op, x.Type, x.Text = Literal, String, value
	case float64:
		x.Op, x.Type, x.Number = Numeral, Number, value
	case bool:
		x.Op, x.Type, x.Text = Call, Boolean, strconv.FormatBool(value)
	default:
		p.fail(x.Span, "$%s must be UTF-8 text, a boolean, or a finite number that 64-bit floating point holds exactly", name)
	}
	if p.length += len(x.Text); p.length > MaxLength {
		cause := fmt.Sprintf("with the values of its variables, the query is longer than the limit of %d KiB", MaxLength>>10)
		panic(&Mistake{Span: x.Span, Cause: cause, Limit: true})
	}
	if p.used.Variables == nil {
		p.used.Variables = map[string]any{}
	}
	p.used.Variables[name] = value
	return x
}

// plainValue returns a string, a bool or a float64, or nil for what XPath has no equal of.
func plainValue(value any) any {
	const exact = 1 << 53
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt() && -exact <= v.Int() && v.Int() <= exact:
		return float64(v.Int())
	case v.CanUint() && v.Uint() <= exact:
		return float64(v.Uint())
	case v.CanFloat() && math.Abs(v.Float()) <= math.MaxFloat64:
		return v.Float()
	}
	return nil
}
