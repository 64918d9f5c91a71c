package storage

import (
	"errors"

	"example.com/pathcast/internal/browser/jsutil"
)

var (
	errFull    = errors.New("the browser's storage for this site is full")
	errRefused = errors.New("the browser does not let this site store data")
	errDeleted = errors.New("this peer's data has been deleted")
	errTaken   = errors.New("another tab has opened this identity meanwhile")
	errClosed  = errors.New("it has been closed")
)

// explain puts the exceptions whose cause is known into plain words.
func explain(err error) error {
	if thrown, ok := errors.AsType[*jsutil.Exception](err); ok {
		switch thrown.Name {
		case "QuotaExceededError":
			return errFull
		case "SecurityError":
			return errRefused
		}
	}
	return err
}

// Reason names the cause of a store's failure in one word.
func Reason(err error) string {
	switch {
	case errors.Is(err, errFull):
		return "full"
	case errors.Is(err, errRefused):
		return "refused"
	case errors.Is(err, errDeleted):
		return "deleted"
	case errors.Is(err, errTaken), errors.Is(err, ErrInUse):
		return "taken"
	}
	return "failed"
}
