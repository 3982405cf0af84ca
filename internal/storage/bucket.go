package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/semaphore"
)

const s3Scheme = "s3://"

// bucketVolume is an S3 service. Its paths are s3:// URLs without a final slash.
type bucketVolume struct {
	config        awsConfig
	patience      time.Duration
	requesterPays bool
	transport     *http.Transport
	requests      *semaphore.Weighted
	heads         *lru.Cache[headKey, []byte]

	mu      sync.Mutex
	regions map[string]string      // by bucket
	clients map[string]*minio.Core // by region
}

func newBucketVolume(s *Store) (*bucketVolume, error) {
	config, err := loadAWSConfig(s.InstanceRole)
	if err != nil {
		return nil, err
	}
	transport, err := minio.DefaultTransport(config.endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	if config.authorities != nil && transport.TLSClientConfig != nil {
		transport.TLSClientConfig.RootCAs = config.authorities
	}
	connections := descriptorShare(maxRequests)
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost, transport.MaxConnsPerHost = connections, connections, connections
	heads, err := lru.New[headKey, []byte](maxHeads)
	return &bucketVolume{
		config: config, patience: s.Patience, requesterPays: s.RequesterPays, transport: transport, requests: semaphore.NewWeighted(int64(connections)), heads: heads,
		regions: map[string]string{}, clients: map[string]*minio.Core{},
	}, err
}

// locate takes a final slash as the user's word that a folder is meant, even an empty one.
func (v *bucketVolume) locate(ctx context.Context, path string) (string, bool, error) {
	folder, name := v.split(strings.TrimRight(path, "/"))
	if strings.HasSuffix(path, "/") || folder == path {
		return strings.TrimRight(path, "/"), true, nil
	}
	_, err := v.stat(ctx, folder, entry{name: name})
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return path, false, err
	}
	entries, listErr := v.list(ctx, path)
	if listErr == nil && len(entries) == 0 {
		listErr = err
	}
	return path, true, listErr
}

func (v *bucketVolume) list(ctx context.Context, folder string) ([]entry, error) {
	var entries []entry
	var last string
	err := v.try(ctx, folder+"/", func(a *attempt) error {
		// A new attempt goes on from the last object seen, so a long listing does not start over.
		options := minio.ListObjectsOptions{Prefix: a.key, StartAfter: last}
		v.acceptCharges(&options)
		for object := range a.client.ListObjectsIter(a.ctx, a.bucket, options) {
			if object.Err != nil {
				return object.Err
			}
			_, _ = a.Write(nil)
			name, isFolder := strings.CutSuffix(strings.TrimPrefix(object.Key, a.key), "/")
			if name != "" { // Consoles make an empty object to stand for the folder itself.
				entries = append(entries, entry{name: name, isFolder: isFolder, listed: new(versionOf(&object))})
			}
			if !isFolder {
				last = object.Key
			}
		}
		return a.ctx.Err() // A cancelled listing just ends.
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.name == b.name && a.isFolder == b.isFolder }), nil
}

// versionOf keeps whole seconds, which is all that a HEAD request reports.
func versionOf(object *minio.ObjectInfo) version {
	return version{size: object.Size, modified: object.LastModified.Truncate(time.Second), tag: object.ETag}
}

func (v *bucketVolume) stat(ctx context.Context, folder string, e entry) (version, error) {
	if e.listed != nil && e.listed.tag != "" {
		return *e.listed, nil
	}
	var object minio.ObjectInfo
	err := v.try(ctx, v.join(folder, e.name), func(a *attempt) (err error) {
		object, err = a.client.StatObject(a.ctx, a.bucket, a.key, v.getOptions())
		return err
	})
	return versionOf(&object), err
}

func (v *bucketVolume) open(ctx context.Context, folder string, e entry) (version, content, error) {
	listed, err := v.stat(ctx, folder, e)
	return listed, &object{ctx: ctx, volume: v, path: v.join(folder, e.name), etag: listed.tag, size: listed.size}, err
}

func (*bucketVolume) listingTag(string) string { return "" }

func (*bucketVolume) place(f *File) string { return f.Path() }

func (*bucketVolume) join(folder, name string) string { return folder + "/" + name }

func (*bucketVolume) split(path string) (folder, name string) {
	slash := strings.LastIndex(path, "/")
	if slash < len(s3Scheme) {
		return path, path[slash+1:]
	}
	return path[:slash], path[slash+1:]
}

func (*bucketVolume) resolve(path string) (string, error) { return path, nil }

func (*bucketVolume) remote() bool { return true }
