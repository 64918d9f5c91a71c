module example.com/pathcast/nfa/internal/dates/maketable

go 1.26.0

require (
	github.com/goodsign/monday v1.0.2
	github.com/tkuchiki/go-timezone v0.2.3
)
