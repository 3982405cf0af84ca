package api

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/query"
)

func datasetMetric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("laltweb_dataset_"+name, help, append([]string{"dataset"}, labels...), nil)
}

var (
	samplesGauge  = datasetMetric("samples", "Readable samples.")
	tokensGauge   = datasetMetric("tokens", "Tokens in the readable samples.")
	bytesGauge    = datasetMetric("bytes", "Size of the files.")
	modifiedGauge = datasetMetric("modified_timestamp_seconds", "When the newest file was written.")
	stateGauge    = datasetMetric("state", "1 for the dataset's state, 0 for the others.", "state")
	lengthSummary = datasetMetric("length", "Sample length in tokens.")
	findingsGauge = datasetMetric("findings", "The finding's count, once the findings have been asked for or cached.", "code", "severity")
	acceptedGauge = datasetMetric("finding_accepted", "1 for each code that --accept names.", "code")
)

// refreshWait is long enough to read findings from the cache, and far below a scrape's timeout.
const refreshWait = time.Second

// datasetCollector reports what the catalog knows. While a changed dataset is
// checked again, it reports the findings of the version before.
type datasetCollector struct {
	catalog *catalog.Catalog
	monitor *query.Monitor
}

func newDatasetCollector(c *catalog.Catalog) datasetCollector {
	return datasetCollector{c, query.NewMonitor()}
}

// Describe sends nothing, which tells the registry that the series come and go.
func (datasetCollector) Describe(chan<- *prometheus.Desc) {}

func (c datasetCollector) Collect(out chan<- prometheus.Metric) {
	entries := c.catalog.Entries()
	ctx, cancel := context.WithTimeout(context.Background(), refreshWait)
	defer cancel()
	c.monitor.Refresh(ctx, entries)
	for _, entry := range entries {
		gauge := func(desc *prometheus.Desc, value *int64, labels ...string) {
			if value != nil {
				out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(*value), append([]string{entry.Name}, labels...)...)
			}
		}
		stats := entry.Stats()
		gauge(samplesGauge, stats.Samples)
		gauge(tokensGauge, stats.Tokens)
		gauge(bytesGauge, &stats.Bytes)
		if !stats.Modified.IsZero() {
			gauge(modifiedGauge, new(stats.Modified.Unix()))
		}
		for _, state := range []catalog.State{catalog.Indexing, catalog.Ready, catalog.Damaged, catalog.Failed} {
			var current int64
			if state == stats.State {
				current = 1
			}
			gauge(stateGauge, &current, string(state))
		}
		if report := entry.LastReport(); report != nil {
			for _, check := range checks.All() {
				gauge(findingsGauge, new(report.Find(check.Code).Count), check.Code, string(check.Severity))
				if slices.Contains(entry.Accepted, check.Code) {
					gauge(acceptedGauge, new(int64(1)), check.Code)
				}
			}
		}
		if l := stats.Lengths; l != nil && l.Min != nil {
			quantiles := map[float64]float64{}
			for quantile, length := range map[float64]*int64{0: l.Min, 0.5: l.P50, 0.9: l.P90, 0.99: l.P99, 1: l.Max} {
				quantiles[quantile] = float64(*length)
			}
			out <- prometheus.MustNewConstSummary(lengthSummary, uint64(*stats.Samples), float64(*stats.Tokens), quantiles, entry.Name)
		}
	}
}
