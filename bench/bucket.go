package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"slices"
	"time"

	"laltweb/internal/storage/s3test"
)

// roundTrip is what the proxy adds to each request.
const roundTrip = 30 * time.Millisecond

func (b *bench) bucket() {
	bucket, err := s3test.Start(b.ctx, "private")
	if errors.Is(err, s3test.ErrNoServer) {
		log.Print("skipping the bucket suite: ", err)
		return
	}
	check(err)
	defer bucket.Close()
	folder := os.DirFS(b.data("bucket"))
	for _, data := range []struct{ name, label string }{
		{"lalt", "LALT"}, {"sharded", "LALT in 64 shards"}, {"megatron", "Megatron"}, {"arrow", "Arrow"}, {"parquet", "Parquet"},
	} {
		files := map[string][]byte{}
		for _, path := range must(fs.Glob(folder, data.name+"/*")) {
			files[path] = must(fs.ReadFile(folder, path))
		}
		check(bucket.Upload(b.ctx, files))
		b.remoteBatch(bucket, data.name, data.label)
	}
	b.parts(bucket, "sharded")
	b.emptyCache()
}

func delayed(w http.ResponseWriter, r *http.Request, server http.Handler) {
	time.Sleep(roundTrip)
	server.ServeHTTP(w, r)
}

// remoteBatch also times the batch without the delay, since the S3 server and
// the proxy work on the cores that laltweb has.
func (b *bench) remoteBatch(bucket *s3test.Prefix, name, label string) {
	s := b.start(slices.Concat([]string{"env"}, bucket.Environment, b.laltweb("d="+bucket.URL+"/"+name+"/"))...)
	defer s.stop()
	s.awaitReady()
	batches := 0
	batch := func(fault s3test.Fault) func() float64 {
		return func() float64 {
			bucket.Misbehave(fault)
			batches++
			return s.time(fmt.Sprint("d/batch?size=64&seed=", batches))
		}
	}
	bucket.Bytes.Store(0)
	times := b.medians(batch(delayed), batch(nil))
	b.report.record("Batch of 64 with 30 ms added to each S3 request, "+label, seconds, times[0], 3*roundTrip.Seconds())
	b.report.record("The same with nothing added, "+label, seconds, times[1], 0)
	b.report.record("Fetched for a batch, "+label, megabytes, float64(bucket.Bytes.Load())/float64(batches), 0)
}

// parts compares what each part reads with what one process reads. All of them read every header.
func (b *bench) parts(bucket *s3test.Prefix, name string) {
	bytesRead := func(part, of int) float64 {
		bucket.Bytes.Store(0)
		b.run(slices.Concat([]string{"env"}, bucket.Environment, []string{
			b.binary, "index", "--log-level=warn", "--cache-dir=" + b.path("cache"), fmt.Sprintf("--part=%d/%d", part, of), bucket.URL + "/" + name + "/",
		})...)
		return float64(bucket.Bytes.Load())
	}
	b.emptyCache()
	whole := bytesRead(0, 1)
	for _, n := range []int{4, 16} {
		b.emptyCache()
		var most float64
		for part := range n {
			most = max(most, bytesRead(part, n))
		}
		const unevenShards = 1.05
		b.report.record(fmt.Sprintf("Share of the bytes that the largest of %d parts reads", n),
			func(share float64) string { return threeDigits(100*share) + "%" }, most/whole, unevenShards/float64(n))
	}
}
