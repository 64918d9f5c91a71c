// Package shapes makes documents of extreme shapes, and has queries that a naive evaluator takes
// quadratic time on. Tests and benchmarks use them to show how costs grow.
package shapes

import (
	"fmt"
	"strings"
)

// A Shape makes documents of up to a size in bytes. All their elements are named r, a, b or c.
type Shape struct {
	Name string
	Make func(size int) []byte
}

// All holds every shape.
var All = []Shape{
	{"wide", func(size int) []byte {
		return fill(size, "<r>", "</r>", func(i int) string { return fmt.Sprintf(`<a x="%d"><b>%d</b></a>`, i, i%7) })
	}},
	{"deep", func(size int) []byte {
		tower := strings.Repeat(`<a x="1"><b>`, 255) + "text" + strings.Repeat("</b></a>", 255)
		return fill(size, "<r>", "</r>", func(int) string { return tower })
	}},
	{"attribute-heavy", func(size int) []byte {
		return fill(size, "<r><a/><a", "><b/></a></r>", func(i int) string { return fmt.Sprintf(` x%d="%d"`, i, i%7) })
	}},
}

// Queries match none of the shapes, so none can stop early.
var Queries = []string{
	"//a//b//c",
	"count(//a//b//*) < 0",
	"//a[.//b[.//c]]",
	"//a/following-sibling::c",
	"//a[preceding-sibling::a/@x = 'none']",
	"//a[following-sibling::a[1]/b = 'none']",
	"//a[count(preceding-sibling::a) < 0]",
	"//b[ancestor::c or preceding::c or following::c]",
	"//a[b = //a/@x][not(b)]",
	"//@*[../@none]",
}

func fill(size int, start, end string, part func(i int) string) []byte {
	document := append(make([]byte, 0, size), start...)
	for i := 0; ; i++ {
		next := part(i)
		if len(document)+len(next)+len(end) > size {
			return append(document, end...)
		}
		document = append(document, next...)
	}
}
