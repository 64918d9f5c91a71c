package peer

import "example.com/pathcast/internal/codec/recipe"

// Recipe writes a query and its label, as `pathcast recipe` does:
//
//	Recipe("words", `AI, "heat pump", -sponsored`)
//	Recipe("county", "San Diego, CA")
//	Recipe("place", "-33.87,151.21")
//	Recipe("failures", "")
//
// Text that could never match is refused with [CodeQuery].
func Recipe(kind, text string) (Query, error) {
	r, err := recipe.Write(kind, text, recipe.Counties)
	if err != nil {
		return Query{}, &Error{Code: CodeQuery, Message: err.Error(), cause: err}
	}
	return Query{XPath: r.XPath, Label: r.Label}, nil
}
