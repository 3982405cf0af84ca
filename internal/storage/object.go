package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

const (
	// Ranges closer than maxGap share a request, which costs more than the bytes between them.
	maxGap = 64 << 10
	// A request is at most maxSpan, since one connection is slow and several are not.
	maxSpan = 2 << 20
	// The start of an object is fetched once, as each search of a folder probes all its headers again.
	// Every share of `index --part` fetches all the heads, so a head is little more than the probes read.
	headSize = 2 << 10
	maxHeads = 30_000
)

type headKey struct{ path, etag string }

// An object is one version of an S3 object. Every read is pinned to its ETag,
// so bytes of another version never arrive and a check needs no request.
type object struct {
	ctx        context.Context //nolint:containedctx // Reads happen far from the caller.
	volume     *bucketVolume
	path, etag string
	size       int64
	changed    atomic.Bool
	// kept is nil until [File.KeepFetched] is called.
	kept atomic.Pointer[keptBlocks]
}

func (o *object) check() error {
	if o.changed.Load() {
		return ErrChanged
	}
	return nil
}

func (o *object) read(dst []byte, offset int64) error {
	if offset+int64(len(dst)) > headSize {
		return o.gather([]Range{{offset, dst}})
	}
	key := headKey{o.path, o.etag}
	head, ok := o.volume.heads.Get(key)
	if !ok {
		head = make([]byte, min(o.size, headSize))
		if err := o.fetch(head, 0); err != nil {
			return err
		}
		o.volume.heads.Add(key, head)
	}
	copy(dst, head[offset:])
	return nil
}

func (o *object) view(offset, length int64, use func([]byte)) error {
	return viewCopy(o.read, offset, length, use)
}

func (o *object) gather(ranges []Range) (err error) {
	if kept := o.kept.Load(); kept != nil {
		if ranges, err = kept.serve(o, ranges); err != nil {
			return err
		}
	}
	return o.fetchAll(ranges)
}

// fetchAll sends all its requests together.
func (o *object) fetchAll(ranges []Range) error {
	var pieces []Range
	for _, r := range ranges {
		for dst := range slices.Chunk(r.Dst, maxSpan) {
			pieces = append(pieces, Range{r.Offset, dst})
			r.Offset += maxSpan
		}
	}
	slices.SortFunc(pieces, func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) })

	group, failed := errgroup.WithContext(o.ctx)
	group.SetLimit(maxRequests)
	for len(pieces) > 0 && failed.Err() == nil {
		start, end, n := pieces[0].Offset, pieces[0].end(), 1
		for ; n < len(pieces) && pieces[n].Offset <= end+maxGap && pieces[n].end() <= start+maxSpan; n++ {
			end = max(end, pieces[n].end())
		}
		neighbours := pieces[:n]
		group.Go(func() error { return o.fetchSpan(neighbours, start, end) })
		pieces = pieces[n:]
	}
	return cmp.Or(group.Wait(), o.ctx.Err())
}

func (r Range) end() int64 { return r.Offset + int64(len(r.Dst)) }

func (o *object) fetchSpan(ranges []Range, start, end int64) error {
	if len(ranges) == 1 {
		return o.fetch(ranges[0].Dst, start)
	}
	return viewCopy(o.fetch, start, end-start, func(span []byte) {
		for _, r := range ranges {
			copy(r.Dst, span[r.Offset-start:])
		}
	})
}

func (o *object) fetch(dst []byte, offset int64) error {
	last := offset + int64(len(dst)) - 1
	err := o.volume.try(o.ctx, o.path, func(a *attempt) error {
		options := o.volume.getOptions()
		if err := cmp.Or(options.SetRange(offset, last), options.SetMatchETag(o.etag)); err != nil {
			return err
		}
		body, info, header, err := a.client.GetObject(a.ctx, a.bucket, a.key, options)
		if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
			return ErrChanged
		} else if err != nil {
			return err
		}
		defer body.Close()
		// Not every server or proxy honours If-Match and Range.
		sent := cmp.Or(header.Get("Content-Range"), fmt.Sprintf("bytes 0-%d/%d", o.size-1, o.size))
		switch {
		case strings.HasPrefix(info.ETag, "W/"):
			return errors.New("the server recodes the object, as its weak ETag shows; store it without a Content-Encoding, and let no proxy compress it")
		case info.ETag != o.etag:
			return ErrChanged
		case sent != fmt.Sprintf("bytes %d-%d/%d", offset, last, o.size):
			return errors.New("the server does not send the range that is asked for")
		}
		_, err = io.ReadFull(io.TeeReader(body, a), dst)
		return err
	})
	if errors.Is(err, ErrChanged) || errors.Is(err, fs.ErrNotExist) {
		o.changed.Store(true)
		return ErrChanged
	}
	return err
}
