package catalog

import (
	"fmt"
	"path/filepath"
	"strings"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/storage"
)

// A dataset's findings outlive its versions: the catalog remembers them by name,
// and the cache remembers, for other processes, that somebody wanted them.

// MarkChecked notes that the dataset's findings are wanted, for its later versions too.
func (e *Entry) MarkChecked() {
	if _, known := e.catalog.reports.LoadOrStore(e.Name, (*checks.Report)(nil)); known {
		return
	}
	if _, ok := e.catalog.cache.Get(e.checkedKey()); !ok {
		e.catalog.cache.Put(e.checkedKey())
	}
}

// WasChecked reports whether any process with this cache has called [Entry.MarkChecked] on a version of the dataset.
func (e *Entry) WasChecked() bool {
	_, ok := e.catalog.reports.Load(e.Name)
	if !ok {
		_, ok = e.catalog.cache.Get(e.checkedKey())
	}
	return ok
}

func (e *Entry) checkedKey() string {
	folder := e.group.Folder().Path()
	if absolute, err := filepath.Abs(folder); err == nil && !storage.IsURL(folder) {
		folder = absolute
	}
	return fmt.Sprintf("checked %q in %q", e.Name, folder)
}

// KeepReport makes a report the dataset's last, unless its version has been replaced.
func (e *Entry) KeepReport(report *checks.Report) {
	if e.Scope.Context().Err() == nil {
		e.catalog.reports.Store(e.Name, report)
	}
}

// LastReport returns the findings of the latest version that has been checked, or nil.
func (e *Entry) LastReport() *checks.Report {
	last, _ := e.catalog.reports.Load(e.Name)
	report, _ := last.(*checks.Report)
	return report
}

// accepted returns the codes that --accept names. Each value may list several.
func (s Settings) accepted() (codes []string, err error) {
	for _, typed := range strings.FieldsFunc(strings.Join(s.Accept, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		code, wrong := checks.ParseCode(typed)
		if codes = append(codes, code); wrong != nil {
			return nil, fmt.Errorf("--accept: %w", wrong)
		}
	}
	return codes, nil
}
