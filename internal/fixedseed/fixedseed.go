// Package fixedseed makes rapid's property tests try the same cases on each
// run. A package's tests import it once, for its effect.
//
// RAPID_SEED or -rapid.seed chooses other cases, and 0 new ones on each run.
package fixedseed

import (
	"flag"
	"os"

	_ "pgregory.net/rapid" // It defines the flag.
)

// This runs before the command line is parsed, so the flag still has the last word.
func init() {
	if _, given := os.LookupEnv("RAPID_SEED"); given {
		return
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
