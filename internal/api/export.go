package api

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"strings"

	"laltweb/internal/budget"
	"laltweb/internal/export"
	"laltweb/internal/query"
)

// maxExports bounds the downloads under way, as each holds memory for as long as its client takes.
const maxExports = 16

// exportMemory is one export's share. All of them together leave half of the account to other replies.
func exportMemory() int64 { return budget.Replies.Limit() / (2 * maxExports) }

// downloads has a unit for each export under way. While it is contended, a client that has stopped reading is cut off.
var downloads = budget.NewAccount(maxExports)

// admitDownload waits for a download's place and memory. The caller releases the place.
func (rq *request) admitDownload() (release func(), err error) {
	ctx, cancel := context.WithTimeout(rq.ctx, queueTime)
	defer cancel()
	if release, err = downloads.Reserve(ctx, 1); err != nil {
		return nil, unavailable("busy", "%d exports are under way; ask again", maxExports)
	}
	if err := rq.reserve(exportMemory(), "use the export command"); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (p *params) exportOptions() export.Options {
	options := export.Options{
		Format: choice(p, "format", export.Names()...), Include: p.include(), IDsOnly: p.boolean("ids_only", false),
		Shuffle: p.has("shuffle"), Seed: uint64(p.integer("shuffle", 0, 0, unlimited)),
		ShardTokens: p.integer("shard_tokens", 0, 1, unlimited),
	}
	var err error
	if options.DType, err = export.ParseType(p.text("out_dtype")); err != nil {
		p.reject("%v", err)
	}
	return options
}

func exportSamples(rq *request) error {
	wanted, dryRun := query.ExportRequest{Options: rq.exportOptions(), Filter: rq.filter()}, rq.boolean("dry_run", false)
	stem := rq.exportStem(wanted.Filter)
	if err := rq.done(); err != nil {
		return err
	}
	if dryRun {
		return rq.previewExport(wanted, stem)
	}
	plan, err := query.Export(rq.ctx, rq.entry, wanted)
	if refusal, ok := errors.AsType[*export.Refusal](err); ok {
		return newProblem(http.StatusUnprocessableEntity, refusal.Code, "%s", refusal.Detail)
	} else if err != nil {
		return err
	}
	release, err := rq.admitDownload()
	if err != nil {
		return err
	}
	defer release()

	header, name := rq.w.Header(), plan.FileName(stem)
	output := plan.Output(name, exportMemory(), nil)
	defer output.Close()
	if len(output.Files) > 1 {
		name = stem + ".tar"
	}
	if export.Damage(plan.Data) != "" {
		header.Set("X-Partial", "true")
	}
	header.Set("Content-Type", output.MediaType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("Cache-Control", "no-store")
	if rq.Method == http.MethodHead {
		rq.w.WriteHeader(http.StatusOK)
		return nil
	}
	if len(output.Files) > 1 {
		// An archive's first byte waits for its first file to be measured, which can outlast a client's patience.
		rq.w.WriteHeader(http.StatusOK)
		_ = http.NewResponseController(&rq.w).Flush() // The first write repeats a failure.
	}
	// wait= limits the wait for the first byte, not the download.
	return output.Stream(rq.Context(), &rq.w)
}

func (rq *request) previewExport(wanted query.ExportRequest, stem string) error {
	preview, err := query.PreviewExport(rq.ctx, rq.entry, wanted)
	if err != nil {
		return err
	}
	files := []string{}
	if plan := preview.Plan; plan != nil {
		files = plan.Output(plan.FileName(stem), 0, nil).Names()
	}
	rq.w.Header().Set("Cache-Control", "no-store")
	return rq.json(struct {
		*query.ExportPreview
		Files []string `json:"files"`
	}{preview, files})
}

// exportStem names a download so that a part of a dataset cannot be taken for the whole.
// It is never a path, which an archive would unpack elsewhere.
func (rq *request) exportStem(filter query.Filter) string {
	stem := rq.entry.Name
	if code := strings.ToLower(rq.text("finding")); code != "" {
		stem += "." + code
	} else if !filter.KeepsAll() {
		stem += ".filtered"
	}
	if stem = strings.NewReplacer("/", "_", `\`, "_").Replace(stem); strings.HasPrefix(stem, ".") {
		return "_" + stem
	}
	return stem
}
