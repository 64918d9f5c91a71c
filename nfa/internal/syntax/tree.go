// Package syntax parses XPath 1.0 into a typed tree.
package syntax

// An Expr is a node of the tree.
type Expr struct {
	Span
	Op   Op
	Type Type
	Uses Context // the parts of its context that the value depends on

	Args      []*Expr
	Operators []Op    // of Arithmetic: Operators[i] stands after Args[i]
	Text      string  // of Literal; the function's name for Call
	Number    float64 // of Numeral
	Steps     []Step  // of Path
}

// A Span is a range of bytes of the query.
type Span struct{ Start, End int }

// An Op is a kind of expression. Chains of one precedence are flat, to keep the tree shallow.
type Op uint8

// The kinds of expression.
const (
	Literal Op = iota
	Numeral
	Call
	Root   // the document node
	Here   // the context node
	Path   // Steps, taken from the nodes of Args[0]
	Filter // the nodes of Args[0] that pass the predicates Args[1:]
	Union
	Or
	And
	Negate
	Arithmetic
	Add
	Subtract
	Multiply
	Divide
	Modulo
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// IsComparison reports whether op compares its two operands.
func (op Op) IsComparison() bool { return op >= Equal }

// IsOrdering reports whether op is one of the comparisons that always compare numbers.
func (op Op) IsOrdering() bool { return op >= Less }

// Mirrored returns the comparison that means the same when the operands change sides.
func (op Op) Mirrored() Op {
	switch op {
	case Less:
		return Greater
	case LessOrEqual:
		return GreaterOrEqual
	case Greater:
		return Less
	case GreaterOrEqual:
		return LessOrEqual
	default:
		return op
	}
}

// A Type is one of XPath's four types. Variables are bound before parsing, so every expression has a fixed one.
type Type uint8

// The types.
const (
	NodeSet Type = iota
	Boolean
	Number
	String
)

func (t Type) String() string {
	return [...]string{"a node-set", "a boolean", "a number", "a string"}[t]
}

// A Context is a set of the parts of an expression's context.
type Context uint8

// The parts of a context.
const (
	ContextNode Context = 1 << iota
	ContextPosition
	ContextSize
)

// IsPositional reports whether x, as a predicate, depends on more than the node that it tests.
func (x *Expr) IsPositional() bool { return x.Type == Number || x.Uses&^ContextNode != 0 }

// IsCall reports whether x calls the named function.
func (x *Expr) IsCall(name string) bool { return x.Op == Call && x.Text == name }

// IsConstant reports whether x is a literal string or number.
func (x *Expr) IsConstant() bool { return x.Op == Literal || x.Op == Numeral }

// A Step is one step of a path. Its span leaves out the predicates.
type Step struct {
	Span
	Axis       Axis
	Test       Test
	Local      string // the name or target that is asked for, if any
	Namespace  string // the URI of the prefix, if there is one
	Predicates []*Expr
}

// IsBare reports whether s is axis::node() with no predicate, as ".", ".." and "//" are.
func (s *Step) IsBare(axis Axis) bool {
	return s.Axis == axis && s.Test == AnyNode && len(s.Predicates) == 0
}

// An Axis is a direction in the document.
type Axis uint8

// The axes, with the reverse ones last.
const (
	Child Axis = iota
	Attribute
	Self
	Descendant
	DescendantOrSelf
	FollowingSibling
	Following
	PrecedingSibling
	Preceding
	Parent
	Ancestor
	AncestorOrSelf
)

var axisNames = []string{
	"child", "attribute", "self", "descendant", "descendant-or-self", "following-sibling", "following",
	"preceding-sibling", "preceding", "parent", "ancestor", "ancestor-or-self",
}

// IsReverse reports whether positions along the axis run against document order.
func (a Axis) IsReverse() bool { return a >= PrecedingSibling }

// IsUpward reports whether the axis leads towards the root.
func (a Axis) IsUpward() bool { return a >= Parent }

// A Test is a kind of node test.
type Test uint8

// The node tests.
const (
	AnyName Test = iota // * or prefix:*
	Name
	AnyNode
	Text
	Comment
	AnyInstruction
	Instruction
)

var nodeTypes = map[string]Test{
	"node": AnyNode, "text": Text, "comment": Comment, "processing-instruction": AnyInstruction,
}
