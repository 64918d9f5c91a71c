package nfa

// An arena keeps items in one slice and names them by index, which takes half the room of a
// pointer and none of the collector's time.
type arena[I ~uint32, T any] struct {
	items []T
	free  []I
}

func (a *arena[I, T]) add(item T) I {
	if n := len(a.free); n > 0 {
		i := a.free[n-1]
		a.free, a.items[i] = a.free[:n-1], item
		return i
	}
	a.items = append(a.items, item)
	return I(len(a.items) - 1)
}

func (a *arena[I, T]) remove(i I) {
	clear(a.items[i : i+1])
	a.free = append(a.free, i)
}
