package catalog

import (
	"laltweb/internal/format"
	"laltweb/internal/format/arrow"
	"laltweb/internal/format/lalt"
	"laltweb/internal/format/parquet"
)

// probes are the formats, in the order in which they are tried. The last one
// takes files that have no header, so it is believed only where no other
// shard of the dataset has one.
var probes = []format.Probe{
	arrow.Probe,
	parquet.Probe,
	lalt.Probe,
}
