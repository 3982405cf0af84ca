// Package checks says what is wrong with a dataset, in two steps.
//
// [Observe] reads each shard once. In that one pass it counts the tokens, hashes
// the samples, and shows every block to the checks' inspectors, which mark
// samples and add up figures. None of that depends on other shards, so it is
// cached by shard. [Evidence.Judge] then lets each check weigh the marks of the
// whole dataset.
//
// The pass sees examples: in packed rows it runs on the dataset's unpacked view.
// Findings name the rows that hold them.
package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Severity says how bad a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // training would fail, or learn from the wrong tokens
	Warning Severity = "warning" // probably not what was meant
)

// A Check looks for one kind of fault.
type Check struct {
	Code     string
	Severity Severity
	// Advice says what to do about a finding.
	Advice string

	// inspect, if the check needs to see tokens, makes its part of one worker's pass.
	inspect func(*pass) inspector
	// judge returns nil when it finds nothing, and a [CannotRun] error when it lacks something.
	judge func(context.Context, *Evidence) (*Finding, error)
}

// All returns every check, in the order in which findings are listed. A new one
// is a file and a line here, a row in docs/checks.md and a code in openapi.yaml.
func All() []Check {
	return []Check{
		damagedFile,
		documentTable,
		idOutOfRange,
		dtypeTooNarrow,
		dtypeSuspect,
		tokenizerMismatch,
		badLabels,
		badMask,
		allMasked,
		idBeyondEmbedding,
		embeddingNotFinite,
		emptyDataset,
		emptySample,
		duplicateSample,
		equalPair,
		leakedSample,
		repeatedRun,
		wrongTokenizer,
		garbledText,
		doubleBOS,
		doubleEOS,
		missingSeparator,
		specialAsText,
		brokenTurns,
		shiftedLabels,
		promptTrained,
		paddingTrained,
		eosNeverTrained,
		lengthCap,
		mostlyPadding,
		byteFallback,
		trailingBytes,
		missingShard,
	}
}

// Codes returns every check's code.
func Codes() (codes []string) {
	for _, check := range All() {
		codes = append(codes, check.Code)
	}
	return codes
}

// ParseCode returns the code that a user typed, or an error that lists those that exist.
func ParseCode(typed string) (string, error) {
	code := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
	if !slices.Contains(Codes(), code) {
		return "", fmt.Errorf("there is no finding %.60q; give one of %s", typed, strings.Join(Codes(), ", "))
	}
	return code, nil
}
