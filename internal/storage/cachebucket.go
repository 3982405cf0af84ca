package storage

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/minio/minio-go/v7"
)

// A bucketBackend keeps entries under a prefix. S3 replaces an object atomically,
// so any number of writers is safe. It records no reads, so trimming goes by age.
type bucketBackend struct {
	ctx    context.Context //nolint:containedctx // The cache is used far from the caller.
	volume *bucketVolume
	folder string
}

func (s bucketBackend) load(name string, buffer []byte) (data []byte, err error) {
	err = s.volume.try(s.ctx, s.folder+"/"+name, func(a *attempt) error {
		body, info, _, err := a.client.GetObject(a.ctx, a.bucket, a.key, s.volume.getOptions())
		if err != nil {
			return err
		}
		defer body.Close()
		const trustedSize = 256 << 20
		data, err = readEntry(io.TeeReader(body, a), min(max(info.Size, 0), trustedSize), buffer)
		return err
	})
	return data, err
}

func (s bucketBackend) save(name string, pieces [][]byte) error {
	data := slices.Concat(pieces...)
	return s.volume.try(s.ctx, s.folder+"/"+name, func(a *attempt) error {
		// The entry has a checksum of its own.
		options := minio.PutObjectOptions{DisableContentSha256: true}
		_, err := a.client.PutObject(a.ctx, a.bucket, a.key, io.TeeReader(bytes.NewReader(data), a), int64(len(data)), "", "", options)
		return err
	})
}

func (s bucketBackend) names() (names []string) {
	for _, e := range s.inventory() {
		names = append(names, e.name)
	}
	return names
}

func (s bucketBackend) inventory() []entry {
	entries, _ := s.volume.list(s.ctx, s.folder)
	return entries
}

func (s bucketBackend) remove(name string) error {
	return s.volume.try(s.ctx, s.folder+"/"+name, func(a *attempt) error {
		return a.client.RemoveObject(a.ctx, a.bucket, a.key, minio.RemoveObjectOptions{})
	})
}
