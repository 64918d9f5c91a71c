package kv

import (
	"errors"
	"fmt"
)

// ErrInUse says that a store is open elsewhere.
var ErrInUse = errors.New("another peer is using it")

// A DamageError says that a file is not what was written.
type DamageError struct {
	File  string // its name, without the folder
	Cause any
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged (%v); put back a backup of it, or move it away to start afresh", e.File, e.Cause)
}
