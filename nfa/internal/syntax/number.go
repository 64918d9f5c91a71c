package syntax

import (
	"math"
	"strconv"
	"strings"

	"example.com/pathcast/nfa/internal/xmlchar"
)

// ParseNumber converts a string as number() does. XPath 1.0 has no exponent and no plus sign.
func ParseNumber(s string) float64 {
	s = xmlchar.TrimSpace(s)
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || numeralLength(digits) != len(digits) {
		return math.NaN()
	}
	f, _ := strconv.ParseFloat(s, 64) // the only error is overflow, which gives an infinity
	return f
}

// numeralLength returns the length of the unsigned number that s begins with, or 0.
func numeralLength(s string) int {
	point := false
	i := 0
	for ; i < len(s); i++ {
		if s[i] == '.' && !point {
			point = true
		} else if s[i] < '0' || s[i] > '9' {
			break
		}
	}
	if point && i == 1 {
		return 0
	}
	return i
}

// FormatNumber converts a number as string() does.
func FormatNumber(f float64) string {
	switch {
	case f == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	default:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
}

// ConstantNumber returns the value of a constant as a number.
func (x *Expr) ConstantNumber() float64 {
	if x.Op == Literal {
		return ParseNumber(x.Text)
	}
	return x.Number
}
