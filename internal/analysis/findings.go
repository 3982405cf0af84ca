package analysis

import (
	"context"
	"errors"
	"slices"

	"laltweb/internal/dataset"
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
	// run returns nil when it finds nothing, and a [cannotRun] error when it lacks something.
	run func(context.Context, *Evidence) (*Finding, error)
}

// checks are in the order in which findings are listed. A new one is a function
// and a line here, a row in docs/checks.md and a code in openapi.yaml.
var checks = []Check{
	{"damaged_file", Error, damagedFile},
	{"document_table", Error, formatFault("document_table")},
	{"id_out_of_range", Error, idOutOfRange},
	{"dtype_too_narrow", Error, dtypeTooNarrow},
	{"dtype_suspect", Error, formatFault("dtype_suspect")},
	{"tokenizer_mismatch", Error, tokenizerMismatch},
	{"all_masked", Error, allLabelsMasked},
	{"id_beyond_embedding", Error, idBeyondEmbedding},
	{"embedding_not_finite", Error, embeddingNotFinite},
	{"empty_dataset", Warning, emptyDataset},
	{"empty_sample", Warning, emptySample},
	{"duplicate_sample", Warning, duplicateSample},
	{"repeated_run", Warning, repeatedRuns},
	{"double_bos", Warning, startsWithTwoBOS},
	{"missing_separator", Warning, missingSeparator},
	{"special_as_text", Warning, specialAsText},
	{"eos_never_trained", Warning, eosNeverTrained},
	{"length_cap", Warning, lengthCap},
	{"mostly_padding", Warning, mostlyPadding},
	{"byte_fallback", Warning, byteFallback},
	{"trailing_bytes", Warning, formatFault("trailing_bytes")},
	{"missing_shard", Warning, missingShard},
}

// Checks returns every check.
func Checks() []Check { return slices.Clone(checks) }

// Codes returns every check's code.
func Codes() (codes []string) {
	for _, check := range checks {
		codes = append(codes, check.Code)
	}
	return codes
}

// A Finding is one kind of fault in a dataset.
type Finding struct {
	Check
	// Message says what is wrong, how often, where first, and the likely cause.
	Message string
	// Count is of samples, unless the message names another unit.
	Count    int64
	Examples []Example

	// selects is nil for a fault that lies in no sample.
	selects selector
}

// A selector works out the samples that a finding names.
type selector func(context.Context, *dataset.Progress) (*dataset.Selection, error)

// Skipped is a check that could not run.
type Skipped struct {
	Code string `json:"code"`
	// Reason names the flag that would let it, if there is one.
	Reason string `json:"reason"`
}

// cannotRun is the reason why a check is skipped.
type cannotRun string

func (why cannotRun) Error() string { return string(why) }

// A Report is the outcome of all checks. It does not change.
type Report struct {
	Findings []Finding `json:"findings"`
	Skipped  []Skipped `json:"skipped"`

	samples int64
}

// EmptyReport returns a report of nothing.
func EmptyReport() *Report { return &Report{Findings: []Finding{}, Skipped: []Skipped{}} }

// Findings runs every check.
func (e *Evidence) Findings(ctx context.Context) (*Report, error) {
	report := EmptyReport()
	report.samples = e.dataset.Len()
	for _, check := range checks {
		finding, err := check.run(ctx, e)
		if why, ok := errors.AsType[cannotRun](err); ok {
			report.Skipped = append(report.Skipped, Skipped{check.Code, string(why)})
		} else if err != nil {
			return nil, err
		}
		if finding != nil {
			finding.Check = check
			report.Findings = append(report.Findings, *finding)
		}
	}
	return report, nil
}

// Find returns the finding with a code, or one with a count of 0.
func (r *Report) Find(code string) Finding {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Code == code }); i >= 0 {
		return r.Findings[i]
	}
	return Finding{}
}

// Select returns all the samples that the finding with a code names. There are
// none if the check found nothing, was skipped, or is about files.
func (r *Report) Select(ctx context.Context, code string, progress *dataset.Progress) (*dataset.Selection, error) {
	if selects := r.Find(code).selects; selects != nil {
		return selects(ctx, progress)
	}
	return dataset.NewSelection(r.samples), nil
}
