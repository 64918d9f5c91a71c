package xpath

import "example.com/pathcast/nfa/internal/dates"

// Seconds is the function seconds(): a date as seconds since 1970, or NaN.
func Seconds(text string) float64 { return dates.Seconds(text) }
