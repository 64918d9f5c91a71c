package main

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in `make release` and `make install`.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version, "(devel)")
	}
	return release
}
