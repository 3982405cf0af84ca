package api

import (
	"errors"
	"mime"
	"net/http"

	"laltweb/internal/export"
	"laltweb/internal/query"
)

// maxExports bounds the downloads under way, as each holds some megabytes for as long as its client takes.
const maxExports = 16

// admitExport takes one of s.exports, which the caller releases.
func (s *server) admitExport() error {
	if !s.exports.TryAcquire(1) {
		return unavailable("busy", "%d exports are under way; ask again", maxExports)
	}
	return nil
}

func exportSamples(rq *request) error {
	format := choice(&rq.params, "format", export.JSONL, export.LALT, export.LALT16)
	wanted := query.ExportRequest{Format: format, Include: rq.include(), Filter: rq.filter()}
	if err := rq.done(); err != nil {
		return err
	}
	file, err := query.Export(rq.ctx, rq.entry, wanted)
	if _, unfit := errors.AsType[*export.UnfitError](err); unfit {
		return newProblem(http.StatusUnprocessableEntity, "format_cannot_hold", "%v", err)
	} else if err != nil {
		return err
	}
	if err := rq.server.admitExport(); err != nil {
		return err
	}
	defer rq.server.exports.Release(1)

	header, name := rq.w.Header(), rq.entry.Name+".bin"
	if header["Content-Type"] = binaryType; format == export.JSONL {
		header["Content-Type"], name = []string{"application/x-ndjson"}, rq.entry.Name+".jsonl"
	}
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("Cache-Control", "no-store")
	if rq.Method != http.MethodHead {
		// wait= limits the wait for the first byte, not the download.
		err = file.Write(rq.Context(), &rq.w, nil)
	}
	if err == nil && rq.w.status == 0 {
		rq.w.WriteHeader(http.StatusOK)
	}
	return err
}
