package columnar

import (
	"bufio"
	"io"
	"slices"
	"sync"

	"laltweb/internal/format/pagecache"
	"laltweb/internal/pool"
)

// A pausedStream is a decompressor that has come part of the way through a page.
type pausedStream struct {
	io.Reader
	at int64
}

// pausedStreams let each worker of a scan go on from where it stopped.
type pausedStreams struct {
	mu      sync.Mutex
	streams []*pausedStream
}

// Size implements [pagecache.Page], with the usual window of zstd for each stream.
func (*pausedStreams) Size() int { return pool.Workers() * (2 << 20) }

// take removes and returns the stream that is nearest to an offset without being past it, or nil.
func (p *pausedStreams) take(offset int64) (nearest *pausedStream) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stream := range p.streams {
		if stream.at <= offset && (nearest == nil || stream.at > nearest.at) {
			nearest = stream
		}
	}
	p.streams = slices.DeleteFunc(p.streams, func(s *pausedStream) bool { return s == nearest })
	return nearest
}

// put keeps a stream, in place of the oldest if each worker has one.
func (p *pausedStreams) put(stream *pausedStream) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streams = append(slices.Delete(p.streams, 0, max(len(p.streams)+1-pool.Workers(), 0)), stream)
}

// streamSlab decompresses the page up to an offset, and on into the slab.
func (l *LargePage) streamSlab(slab []byte, offset int64) (err error) {
	paused, _ := pagecache.Get(l.owner, streamsEntry, func() (*pausedStreams, error) { return &pausedStreams{}, nil })
	stream := paused.take(offset)
	if stream == nil {
		stream = &pausedStream{}
		stored := bufio.NewReaderSize(io.NewSectionReader(l.file, l.page.Offset, l.page.Stored), l.readSize())
		if stream.Reader, err = openStream(l.page.Codec, stored); err != nil {
			return err
		}
	}
	l.skipped.Add(offset - stream.at)
	for end := offset + int64(len(slab)); stream.at < end; {
		next := slab
		if stream.at < offset {
			next = slab[:min(int64(len(slab)), offset-stream.at)]
		}
		if _, err := io.ReadFull(stream, next); err != nil {
			return err
		}
		stream.at += int64(len(next))
	}
	if stream.at == l.page.Size {
		return checkEnd(stream)
	}
	paused.put(stream)
	return nil
}

// readSize returns how many stored bytes to read at once.
func (l *LargePage) readSize() int {
	if l.file.Remote() {
		return remoteReadAhead
	}
	return slabSize
}
