package syntax

import (
	"slices"
	"strings"

	"example.com/pathcast/nfa/internal/xmlchar"
)

var builtInPrefixes = map[string]string{
	"xml":     "http://www.w3.org/XML/1998/namespace",
	"atom":    "http://www.w3.org/2005/Atom",
	"dc":      "http://purl.org/dc/elements/1.1/",
	"content": "http://purl.org/rss/1.0/modules/content/",
	"media":   "http://search.yahoo.com/mrss/",
	"itunes":  "http://www.itunes.com/dtds/podcast-1.0.dtd",
	"georss":  "http://www.georss.org/georss",
	"rdf":     "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
	"xlink":   "http://www.w3.org/1999/xlink",
	"xsi":     "http://www.w3.org/2001/XMLSchema-instance",
}

func (p *parser) path() *Expr {
	start := p.pos
	var steps []Step
	origin := p.primary()
	switch {
	case origin != nil:
		if origin = p.filter(origin, start); !p.at("/") {
			return origin
		}
		p.needNodes(origin, "a path can continue")
	case p.at("/"):
		origin = &Expr{Span: Span{start, start + 1}, Op: Root}
		if !p.at("//") && !beginsStep(xmlchar.TrimSpace(p.rest()[1:])) {
			p.take(1)
			return origin
		}
	case beginsStep(p.rest()):
		origin = &Expr{Span: Span{start, start}, Op: Here, Uses: ContextNode}
		steps = append(steps, p.step())
	default:
		p.missing("a path, a string, a number or a function")
	}
	for p.at("/") {
		if at := p.pos; p.accept("//") {
			steps = append(steps, Step{Span: Span{at, p.end}, Axis: DescendantOrSelf, Test: AnyNode})
		} else {
			p.take(1)
		}
		steps = append(steps, p.step())
	}
	x := p.combine(Path, NodeSet, start, origin)
	x.Steps = steps
	return x
}

func (p *parser) needNodes(x *Expr, what string) {
	if x.Type != NodeSet {
		p.fail(x.Span, "%s only from a node-set, and this is %s", what, x.Type)
	}
}

func (p *parser) filter(x *Expr, start int) *Expr {
	predicates := p.predicates()
	if predicates == nil {
		return x
	}
	p.needNodes(x, "a predicate can select")
	filter := p.combine(Filter, NodeSet, start, x)
	filter.Args = append(filter.Args, predicates...) // they have a context of their own
	return filter
}

// predicates also accepts step/[predicate], as the literature writes it.
func (p *parser) predicates() (list []*Expr) {
	for p.at("[") || p.at("/") && p.followedBy(1, "[") {
		p.accept("/")
		opened := p.open()
		list = append(list, p.or())
		p.close(opened)
	}
	return list
}

func beginsStep(s string) bool {
	return s != "" && strings.IndexByte("*@.", s[0]) >= 0 || xmlchar.NameLength(s) > 0
}

func (p *parser) step() Step {
	s := Step{Span: Span{Start: p.pos}}
	if p.at(".") {
		s.Axis, s.Test = Self, AnyNode
		if p.accept("..") {
			s.Axis = Parent
		} else {
			p.take(1)
		}
		if s.End = p.end; p.at("[") {
			p.fail(s.Span, "%q cannot take a predicate; write %s::node()[…]", p.text[s.Start:s.End], axisNames[s.Axis])
		}
		return s
	}
	s.Axis = p.axis()
	p.nodeTest(&s)
	s.End = p.end
	s.Predicates = p.predicates()
	return s
}

func (p *parser) axis() Axis {
	if p.accept("@") {
		return Attribute
	}
	name := p.word()
	if name == "" || !p.followedBy(len(name), "::") {
		return Child
	}
	axis := slices.Index(axisNames, name)
	switch at := p.next(len(name)); {
	case name == "namespace":
		p.fail(at, "the namespace axis is not supported; namespace-uri() gives the namespace of a node")
	case axis < 0:
		p.fail(at, "there is no axis %s%s", name, didYouMean(name, slices.Values(axisNames), ""))
	}
	p.take(len(name))
	p.take(len("::"))
	return Axis(axis)
}

func (p *parser) next(length int) Span { return Span{p.pos, p.pos + length} }

// qualifiedName returns the name, prefix:name or prefix:* that comes next, if any.
func (p *parser) qualifiedName() string {
	rest := p.rest()
	length := xmlchar.NameLength(rest)
	if local, ok := strings.CutPrefix(rest[length:], ":"); ok && length > 0 {
		if strings.HasPrefix(local, "*") {
			length += len(":*")
		} else if more := xmlchar.NameLength(local); more > 0 {
			length += len(":") + more
		}
	}
	return rest[:length]
}

func (p *parser) nodeTest(s *Step) {
	if p.at("*:") {
		p.fail(p.next(2), `leave out "*:": an element name with no prefix matches in any namespace`)
	}
	if p.accept("*") {
		return
	}
	name := p.qualifiedName()
	if name == "" {
		p.missing(`a name or "*"`)
	}
	if p.followedBy(len(name), "(") {
		p.nodeType(s, name)
		return
	}
	local := name
	if prefix, after, ok := strings.Cut(name, ":"); ok {
		local = after
		s.Namespace = p.namespace(prefix, local, s.Axis)
	}
	if local != "*" {
		s.Test, s.Local = Name, local
	}
	p.take(len(name))
}

func (p *parser) nodeType(s *Step, name string) {
	var ok bool
	if s.Test, ok = nodeTypes[name]; !ok {
		p.lookUpFunction(name)
		p.fail(p.next(len(name)), "a function cannot be a step; put it in a predicate, as in item[%s(…)]", name)
	}
	p.take(len(name))
	opened := p.pos
	p.take(1)
	if s.Test == AnyInstruction && p.atLiteral() {
		s.Test, s.Local = Instruction, p.literal()
	}
	if !p.accept(")") {
		p.fail(Span{opened, opened + 1}, `%s() takes nothing between its parentheses; close it with ")"`, name)
	}
}

func (p *parser) namespace(prefix, local string, axis Axis) string {
	if uri := p.given.Namespaces[prefix]; uri != "" && prefix != "xml" {
		if p.used.Namespaces == nil {
			p.used.Namespaces = map[string]string{}
		}
		p.used.Namespaces[prefix] = uri
		return uri
	}
	uri, ok := builtInPrefixes[prefix]
	if !ok {
		if prefix == "xmlns" {
			p.fail(p.next(len(prefix)), "namespace declarations are not attributes; use namespace-uri()")
		}
		if axis == Attribute && local != "*" {
			local = "@*[local-name()='" + local + "']"
		}
		p.fail(p.next(len(prefix)), "the prefix %s is not bound; write %s, which matches in any namespace, "+
			"or bind the prefix (--ns %s=URI on the command line)", prefix, local, prefix)
	}
	return uri
}
