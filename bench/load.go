package main

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// loadCases hold a process with --memory 256MB to that budget, under loads that would take gigabytes without one.
var loadCases = []suite{
	{"feather", (*bench).featherShards},
	{"page", (*bench).onePage},
	{"books", (*bench).longDocuments},
	{"datasets", (*bench).manyDatasets},
	{"batches", (*bench).manyBatches},
	{"exports", (*bench).manyExports},
	{"searches", (*bench).manySearches},
	{"compressed", (*bench).manyCompressed},
	{"stalled", (*bench).stalledClients},
	{"growing-file", (*bench).growingFile},
	{"growing-shard", (*bench).growingShard},
	{"idle", (*bench).idleTree},
}

func (b *bench) loads() { b.runSome(loadCases, b.Case) }

func (b *bench) featherShards() {
	b.underLoad(fmt.Sprintf("A batch from %d LZ4 Feather shards", 40*b.Scale), []string{"d=" + b.loadData("feather")}, func(s *server) {
		b.report.record("That batch", seconds, s.time("d/batch?size=64&max_len=512&seed=1"), 0)
	})
}

func (b *bench) onePage() {
	b.underLoad("The first sample of a Parquet file that is one page", []string{b.loadData("page")}, func(s *server) {
		b.report.record("That sample", seconds, s.time("page/samples/0"), 0)
	})
}

// longDocuments has rows whose text is far larger than their ids.
func (b *bench) longDocuments() {
	b.manyOnBooks(64, "samples with their columns", func(sample int) string { return fmt.Sprintf("d/samples/%d?include=columns", sample) })
	b.manyOnBooks(100, "batches of 200 with their columns", func(seed int) string { return fmt.Sprint("d/batch?size=200&include=columns&seed=", seed) })
	b.manyOnBooks(16, "Parquet exports", func(int) string { return "d/export?format=parquet" })
	b.manyOnBooks(16, "shuffled Parquet exports", func(seed int) string { return fmt.Sprint("d/export?format=parquet&where=index<1024&shuffle=", seed) })
	b.manyOnBooks(16, "groupings by their text", func(sample int) string { return fmt.Sprint("d/groups?by=text&where=index<", sample) })
}

// manyOnBooks gives each client a number, and spreads those evenly over the samples.
func (b *bench) manyOnBooks(clients int, what string, path func(number int) string) {
	clients *= b.Scale
	label := fmt.Sprintf("%d Parquet pages of 60 MB of text, %d %s at once", 40*b.Scale, clients, what)
	b.underLoad(label, []string{"d=" + b.loadData("books")}, func(s *server) {
		samples := int(s.field("d", "n_samples"))
		b.probeWhile(s, clients, "", func(client int) string { return path((client + 1) * (samples - 1) / clients) })
	})
}

func (b *bench) manyDatasets() {
	cmd := b.command(b.capped("check", b.loadData("datasets"), "--tokenizer=o200k_base", "--vocab-size=200019")...)
	check(cmd.Start())
	peak := watchMemory(cmd)
	took := timed(func() { _ = cmd.Wait() })
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 { // 1 is a finding.
		panic(fmt.Sprint("check ended with ", cmd.ProcessState))
	}
	label := fmt.Sprintf("`check` on %d small datasets, with a vocabulary of 200k", 1500*b.Scale)
	b.report.record(label+": private memory", megabytes, peak(), memoryGoal)
	b.report.record("That check", seconds, took, 0)
}

func (b *bench) manyBatches() {
	b.manyClients(100*b.Scale, "batches of 100,000 samples", "d/batch?size=100000&max_len=1&seed=%d", "")
}

func (b *bench) manyExports() {
	b.manyClients(16*b.Scale, "exports with text and spans", "d/export?include=text,spans&length=%d..", "")
}

func (b *bench) manySearches() {
	b.manyClients(40*b.Scale, "different searches", "d/search?q=tarino%d", "")
}

// manyCompressed asks as `requests` and browsers do.
func (b *bench) manyCompressed() {
	b.manyClients(100*b.Scale, "batches of 2,048 samples with text, in gzip", "d/batch?size=2048&include=text&seed=%d", "gzip")
	b.manyClients(100*b.Scale, "batches of 200 samples with spans, in zstd", "d/batch?size=200&include=spans&seed=%d", "zstd")
	b.manyClients(16*b.Scale, "exports with text and spans, in zstd", "d/export?include=text,spans&length=%d..", "zstd")
}

// manyClients times small requests while each client asks for a path, in which %d is its number.
func (b *bench) manyClients(clients int, what, path, encoding string) {
	serve := []string{"d=" + b.warmData("megatron"), "--tokenizer", filepath.Join(b.data("tokenizer"), "bpe.model")}
	b.underLoad(fmt.Sprint(clients, " ", what, " at once"), serve, func(s *server) {
		b.probeWhile(s, clients, encoding, func(client int) string { return fmt.Sprintf(path, client) })
	})
}

// probeWhile times small requests while each client asks for its path.
func (b *bench) probeWhile(s *server, clients int, encoding string, path func(client int) string) {
	stop := b.startProbe(s)
	refused := s.together(b.ctx, clients, 8*time.Second, encoding, path)
	probed := stop()
	b.report.record("Meanwhile, the slowest `/healthz` or sample", seconds, probed.SlowestUnpaused, 0.05)
	b.report.record("The same, with the hypervisor's pauses", seconds, probed.Slowest, 0)
	b.report.record("Refused with a 503", count, refused, 0)
}

func (b *bench) stalledClients() {
	b.underLoad(fmt.Sprint(4*b.Scale, " clients that stop reading the largest batch"), []string{"d=" + b.warmData("megatron")}, func(s *server) {
		for range 4 * b.Scale {
			conn := must(new(net.Dialer).DialContext(b.ctx, "tcp", strings.TrimPrefix(s.base, "http://")))
			defer conn.Close()
			fmt.Fprint(conn, "GET /api/v1/datasets/d/batch?size=32768&max_len=512 HTTP/1.1\r\nHost: localhost\r\n\r\n")
		}
		time.Sleep(time.Second)
		b.report.record("Meanwhile, a batch of 2,048 x 512", seconds, s.time("d/batch?size=2048&max_len=512"), 0)
	})
}

func (b *bench) idleTree() {
	b.underLoad(fmt.Sprintf("Idle on a tree of %s unrelated files", humanize.Comma(100_000*int64(b.Scale))), []string{b.loadData("tree")}, func(s *server) {
		const idle = 10 * time.Second
		time.Sleep(3 * time.Second)
		before := s.cpuSeconds()
		time.Sleep(idle)
		percent := func(share float64) string { return threeDigits(100*share) + "%" }
		b.report.record("Share of a core meanwhile", percent, (s.cpuSeconds()-before)/idle.Seconds(), 0.02)
	})
}
