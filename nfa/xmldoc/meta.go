package xmldoc

import (
	"maps"
	"slices"
)

// MetaNames returns the names that were given to [Document.WithMeta], in order.
func (d *Document) MetaNames() []string { return slices.Sorted(maps.Keys(d.meta)) }
