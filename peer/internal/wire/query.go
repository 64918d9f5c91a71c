package wire

import (
	"maps"
	"slices"
	"strconv"

	"example.com/pathcast/nfa/xpath"
)

// NewQuery returns the one form of a query and its namespaces.
func NewQuery(text string, namespaces map[string]string) Query {
	q := Query{Text: text}
	for _, prefix := range slices.Sorted(maps.Keys(namespaces)) {
		q.Namespaces = append(q.Namespaces, Binding{prefix, namespaces[prefix]})
	}
	return q
}

// With returns the query with the variables that [xpath.Query.Variables] gave.
func (q Query) With(variables map[string]any) Query {
	q.Variables = nil
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		v := Variable{Name: name}
		switch value := variables[name].(type) {
		case string:
			v.Text = value
		case float64:
			v.Type, v.Text = numberType, strconv.FormatFloat(value, 'g', -1, 64)
		case bool:
			v.Type, v.Text = booleanType, strconv.FormatBool(value)
		}
		q.Variables = append(q.Variables, v)
	}
	return q
}

const (
	numberType = iota + 1
	booleanType
)

// Bindings returns the query's namespaces by prefix.
func (q Query) Bindings() map[string]string {
	if len(q.Namespaces) == 0 {
		return nil
	}
	bindings := make(map[string]string, len(q.Namespaces))
	for _, b := range q.Namespaces {
		bindings[b.Prefix] = b.URI
	}
	return bindings
}

// Values returns the query's variables by name.
func (q Query) Values() map[string]any {
	if len(q.Variables) == 0 {
		return nil
	}
	values := make(map[string]any, len(q.Variables))
	for _, v := range q.Variables {
		switch v.Type {
		case numberType:
			values[v.Name], _ = strconv.ParseFloat(v.Text, 64) // only a faulty peer sends another text
		case booleanType:
			values[v.Name] = v.Text == "true"
		default:
			values[v.Name] = v.Text
		}
	}
	return values
}

// Compile is [xpath.CompileWith].
func (q Query) Compile() (*xpath.Query, error) {
	return xpath.CompileWith(q.Text, q.Bindings(), q.Values())
}

// Key is equal for equal queries, and for no others.
func (q Query) Key() string { return string(Marshal(&q)) }

// Size is about what the query takes on the wire.
func (q Query) Size() int {
	size := len(q.Text)
	for _, b := range q.Namespaces {
		size += 1 + len(b.Prefix) + len(b.URI)
	}
	for _, v := range q.Variables {
		size += 1 + len(v.Name) + len(v.Text)
	}
	return size
}

// Valid reports whether the query is within the limits.
func (q Query) Valid() bool { return len(q.Text) <= MaxQuery && q.Size()-len(q.Text) <= MaxBindings }
