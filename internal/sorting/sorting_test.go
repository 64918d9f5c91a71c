package sorting

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItSortsAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byLastDigit := func(a, b int) int { return a%10 - b%10 }
	for count := range 100 {
		got := random.Perm(count)
		want := slices.SortedStableFunc(slices.Values(got), byLastDigit)
		if Stable(got, byLastDigit); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
