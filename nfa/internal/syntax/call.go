package syntax

import (
	"fmt"
	"maps"
	"math"
)

type signature struct {
	result      Type
	least, most int // arguments
	takesNodes  bool
	uses        Context
}

// A function whose one argument is optional takes the context node in its place.
var functions = map[string]signature{
	"last":          {result: Number, uses: ContextSize},
	"position":      {result: Number, uses: ContextPosition},
	"count":         {result: Number, least: 1, most: 1, takesNodes: true},
	"local-name":    {result: String, most: 1, takesNodes: true},
	"namespace-uri": {result: String, most: 1, takesNodes: true},
	"name":          {result: String, most: 1, takesNodes: true},

	"string":           {result: String, most: 1},
	"concat":           {result: String, least: 2, most: math.MaxInt},
	"starts-with":      {result: Boolean, least: 2, most: 2},
	"contains":         {result: Boolean, least: 2, most: 2},
	"substring-before": {result: String, least: 2, most: 2},
	"substring-after":  {result: String, least: 2, most: 2},
	"substring":        {result: String, least: 2, most: 3},
	"string-length":    {result: Number, most: 1},
	"normalize-space":  {result: String, most: 1},
	"translate":        {result: String, least: 3, most: 3},

	"boolean": {result: Boolean, least: 1, most: 1},
	"not":     {result: Boolean, least: 1, most: 1},
	"true":    {result: Boolean},
	"false":   {result: Boolean},
	"lang":    {result: Boolean, least: 1, most: 1, uses: ContextNode},

	"number":  {result: Number, most: 1},
	"sum":     {result: Number, least: 1, most: 1, takesNodes: true},
	"floor":   {result: Number, least: 1, most: 1},
	"ceiling": {result: Number, least: 1, most: 1},
	"round":   {result: Number, least: 1, most: 1},

	"lower-case":     {result: String, least: 1, most: 1},
	"upper-case":     {result: String, least: 1, most: 1},
	"ends-with":      {result: Boolean, least: 2, most: 2},
	"contains-token": {result: Boolean, least: 2, most: 2},
	"seconds":        {result: Number, least: 1, most: 1},
	"mentions":       {result: Boolean, least: 2, most: 2},
	"covers":         {result: Boolean, least: 3, most: 3, takesNodes: true},
	"meta":           {result: String, least: 1, most: 1},
}

// substitutes says what to use for functions that people bring from elsewhere.
var substitutes = map[string]string{
	"id":          "compare the attribute, as in //*[@id='x']",
	"matches":     "use contains(), starts-with() or ends-with()",
	"exists":      "a path alone is true when it selects something",
	"empty":       "use not()",
	"length":      "use string-length() or count()",
	"lower":       "use lower-case()",
	"upper":       "use upper-case()",
	"trim":        "use normalize-space()",
	"replace":     "translate() replaces single characters",
	"tokenize":    "use contains-token()",
	"date":        "use seconds()",
	"xs:date":     "use seconds()",
	"xs:dateTime": "use seconds()",
}

func (p *parser) lookUpFunction(name string) signature {
	f, ok := functions[name]
	if ok {
		return f
	}
	if mend, ok := substitutes[name]; ok {
		p.fail(p.next(len(name)), "%s() is not supported; %s", name, mend)
	}
	p.fail(p.next(len(name)), "there is no function %s()%s", name, didYouMean(name, maps.Keys(functions), "()"))
	return f
}

func (p *parser) call(name string) *Expr {
	start, f := p.pos, p.lookUpFunction(name)
	p.take(len(name))
	opened := p.open()
	var args []*Expr
	for more := !p.at(")"); more; more = p.accept(",") {
		args = append(args, p.or())
	}
	p.close(opened)

	if len(args) < f.least || len(args) > f.most {
		p.fail(Span{start, p.end}, "%s() takes %s, not %d", name, f.arity(), len(args))
	}
	if len(args) == 0 && f.most == 1 {
		args = append(args, &Expr{Span: Span{start, p.end}, Op: Here, Uses: ContextNode})
	}
	if f.takesNodes && args[0].Type != NodeSet {
		p.fail(args[0].Span, "%s() takes a path, and this is %s", name, args[0].Type)
	}
	if name == "number" && args[0].Op == Literal && p.text[args[0].Start] == '$' { // a command's variables are all text
		return &Expr{Span: Span{start, p.end}, Op: Numeral, Type: Number, Number: args[0].ConstantNumber()}
	}
	x := p.combine(Call, f.result, start, args...)
	x.Text = name
	x.Uses |= f.uses
	return x
}

func (f signature) arity() string {
	switch {
	case f.most == math.MaxInt:
		return fmt.Sprintf("%d or more arguments", f.least)
	case f.least < f.most:
		return fmt.Sprintf("%d or %d arguments", f.least, f.most)
	case f.most == 1:
		return "1 argument"
	default:
		return fmt.Sprintf("%d arguments", f.most)
	}
}
