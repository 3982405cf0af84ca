package api

import (
	"strconv"

	"github.com/zeebo/xxh3"

	"laltweb/internal/catalog"
)

func listDatasets(rq *request) error {
	rq.seconds("wait") // It never waits, but pollers add this to every request.
	if err := rq.done(); err != nil {
		return err
	}
	entries := rq.server.catalog.Entries()
	tags := xxh3.New()
	_, _ = tags.WriteString(strconv.Itoa(len(rq.server.catalog.PassedOver())))
	for _, entry := range entries {
		if entry.Tag() == "" {
			return rq.json(rq.server.catalog.List(entries)) // Its progress differs each time.
		}
		_, _ = tags.WriteString(entry.Tag())
	}
	tag := strconv.FormatUint(tags.Sum64(), 36)
	if err := rq.unlessCached(tag); err != nil {
		return err
	}
	return rq.jsonOnce(tag, func() any { return rq.server.catalog.List(entries) })
}

func getStats(rq *request) error {
	if err := rq.done(); err != nil {
		return err
	}
	// A failed dataset has stats too, which say why.
	if _, err := rq.entry.Wait(rq.ctx); err != nil && rq.entry.Stats().State != catalog.Failed {
		return err
	}
	if err := rq.unlessCached(rq.entry.Tag()); err != nil {
		return err
	}
	return rq.jsonOnce(rq.entry.Tag(), func() any { return rq.entry.Stats() })
}

type shardStats struct {
	Path        string        `json:"path"`
	State       catalog.State `json:"state"`
	Problem     *string       `json:"problem"`
	FirstSample int64         `json:"first_sample"`
	Samples     int64         `json:"n_samples"`
	Tokens      int64         `json:"n_tokens"`
	Bytes       int64         `json:"bytes"`
}

func listShards(rq *request) error {
	page := rq.page()
	d, err := rq.open()
	if err != nil {
		return err
	}
	total := int64(len(d.Shards))
	if err := rq.reservePage(page, total); err != nil {
		return err
	}
	shards := []shardStats{}
	for i, to := page.of(total); i < to; i++ {
		shard := d.Shards[i]
		stats := shardStats{
			Path: shard.Path, State: catalog.StateOf(shard), FirstSample: d.FirstSample(int(i)),
			Samples: shard.Samples().Len(), Tokens: shard.Samples().Tokens(), Bytes: shard.Bytes(),
		}
		if shard.Problem != "" {
			stats.Problem = &shard.Problem
		}
		shards = append(shards, stats)
	}
	return rq.json(struct {
		listing
		Shards []shardStats `json:"shards"`
	}{rq.listing(page, total), shards})
}

func locateToken(rq *request) error {
	token := rq.required("token", 0, unlimited)
	d, err := rq.open()
	if err != nil {
		return err
	}
	if token >= d.Tokens() {
		return notFound("token", "token %d is past the end; the dataset has %d, counted from 0", token, d.Tokens())
	}
	index, position := d.Locate(token)
	return rq.json(map[string]int64{"index": index, "position": position})
}
