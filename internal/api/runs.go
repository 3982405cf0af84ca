package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/query"
)

const maxTimelineBins = 2_000

func (s *server) addRunRoutes() {
	const runs = "/api/v1/runs"
	s.get(runs, apiUser, waiting(listRuns))
	s.get(runs+"/{run}", apiUser, onRun(getRun))
	s.get(runs+"/{run}/steps/{step}", apiUser, onRun(getStep))
	s.get(runs+"/{run}/seen", apiUser, onRun(listSeen))
	s.get(runs+"/{run}/timeline", apiUser, onRun(getTimeline))
}

// onRun serves a route about the run that the path names.
func onRun(h func(*request, *catalog.Run) error) handler {
	find := func(rq *request) (*catalog.Run, string, error) {
		run := rq.server.catalog.LookupRun(rq.pathValue("run"))
		if run == nil {
			return nil, "", notFound("run", "there is no run %q; /api/v1/runs lists those that --config describes", rq.pathValue("run"))
		}
		return run, run.Revision, nil
	}
	return onRevision(find, (*catalog.Catalog).ReloadRun, func(rq *request, run *catalog.Run) error {
		err := h(rq, run)
		if _, ok := errors.AsType[query.NoSuchStep](err); ok {
			return notFound("step", "%v", err)
		} else if _, ok := errors.AsType[query.NotASource](err); ok {
			return notFound("dataset", "%v", err)
		}
		return err
	})
}

// openReplay ends the reading of parameters and waits for the run's order. It
// is for an answer that depends only on the URL and the run.
func (rq *request) openReplay(run *catalog.Run) (*query.Replay, error) {
	if err := rq.done(); err != nil {
		return nil, err
	}
	replay, err := query.ReplayOf(rq.ctx, run)
	if err != nil {
		return nil, err
	}
	return replay, rq.unlessCached(replay.Tag())
}

// listRuns lists a run that is not ready in time as pending, and one that is refused as failed.
func listRuns(rq *request) error {
	if err := rq.done(); err != nil {
		return err
	}
	summaries := []*query.RunSummary{}
	for _, run := range rq.server.catalog.Runs() {
		summaries = append(summaries, summaryInTime(rq.ctx, run))
	}
	return rq.json(map[string]any{"runs": summaries})
}

func summaryInTime(ctx context.Context, run *catalog.Run) *query.RunSummary {
	if ctx.Err() != nil {
		return query.KnownSummary(run)
	}
	summary, err := query.Summarize(ctx, run)
	if err == nil {
		return summary
	}
	summary = query.PendingSummary(run)
	if _, pending := errors.AsType[*jobs.Pending](err); !pending && problemOf(err).Status != http.StatusServiceUnavailable {
		summary.State, summary.Problem = "failed", new(err.Error())
	}
	return summary
}

func getRun(rq *request, run *catalog.Run) error {
	if _, err := rq.openReplay(run); err != nil {
		return err
	}
	summary, err := query.Summarize(rq.ctx, run)
	if err != nil {
		return err
	}
	return rq.json(summary)
}

func listSeen(rq *request, run *catalog.Run) error {
	name, index := rq.text("dataset"), rq.required("index", -unlimited, unlimited)
	replay, err := rq.openReplay(run)
	if err != nil {
		return err
	}
	steps, err := replay.Seen(rq.ctx, name, index)
	if err != nil {
		return err
	}
	return rq.json(map[string]any{"steps": steps})
}

func getTimeline(rq *request, run *catalog.Run) error {
	bins, withFindings := rq.integer("bins", 200, 1, maxTimelineBins), rq.boolean("findings", true)
	steps, err := dataset.ParseRange(rq.text("steps"))
	if err != nil {
		rq.reject("steps%s", strings.TrimPrefix(err.Error(), "length"))
	}
	if err := rq.done(); err != nil {
		return err
	}
	// The reply has no ETag, as the log may grow.
	replay, err := query.ReplayOf(rq.ctx, run)
	if err != nil {
		return err
	}
	timeline, err := replay.Timeline(rq.ctx, steps, bins, withFindings)
	if err == nil {
		err = rq.reserveItems(bins)
	}
	if err != nil {
		return err
	}
	return rq.json(timeline)
}
