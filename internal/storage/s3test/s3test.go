// Package s3test gives tests a real S3 server behind a proxy that can misbehave.
// The server is the one that LALTWEB_TEST_S3 names, as .ci/seaweedfs starts it.
package s3test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
)

// The server's credentials.
const (
	AccessKey = "TESTACCESSKEY"
	SecretKey = "test-secret-key"
)

// A Fault handles a request in the proxy's place, and may pass it on to server.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// A Prefix is a part of a bucket that one test has to itself.
type Prefix struct {
	// URL is its s3:// URL.
	URL string
	// Requests and Bytes count the reads of objects through the proxy, outside any "cache" folder.
	Requests, Bytes atomic.Int64
	// Environment has the NAME=value pairs that point laltweb at the proxy, and nowhere else.
	Environment []string

	tb             testing.TB
	client         *minio.Client
	bucket, prefix string
	proxy          *httptest.Server
	transport      *http.Transport
	fault          atomic.Pointer[Fault]
}

// ErrNoServer is the reason to skip what needs a server.
var ErrNoServer = errors.New("LALTWEB_TEST_S3 is not set; run this through .ci/seaweedfs")

// New points the AWS_* variables at a new proxy, or skips the test if there is
// no server. Only the bucket "public" can be read without credentials.
func New(tb testing.TB, bucket string) *Prefix {
	tb.Helper()
	p, err := Start(tb.Context(), bucket)
	if errors.Is(err, ErrNoServer) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	p.tb = tb
	tb.Cleanup(p.Close)
	for _, variable := range p.Environment {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
	return p
}

// Start is [New] outside a test. It leaves the environment alone.
func Start(ctx context.Context, bucket string) (*Prefix, error) {
	endpoint, err := url.Parse(os.Getenv("LALTWEB_TEST_S3"))
	if err != nil || endpoint.Host == "" {
		return nil, ErrNoServer
	}
	p := &Prefix{bucket: bucket, prefix: strings.ToLower(rand.Text())}
	p.URL = "s3://" + bucket + "/" + p.prefix
	p.client, err = minio.New(endpoint.Host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1"})
	if err != nil {
		return nil, err
	}
	_ = p.client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // Another test may have made it.

	p.transport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	p.proxy = httptest.NewServer(p.handler(endpoint))
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			p.Environment = append(p.Environment, name+"=")
		}
	}
	p.Environment = append(p.Environment,
		"AWS_ENDPOINT_URL="+p.proxy.URL, "AWS_ACCESS_KEY_ID="+AccessKey, "AWS_SECRET_ACCESS_KEY="+SecretKey,
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull)
	return p, nil
}

// Close stops the proxy.
func (p *Prefix) Close() {
	p.proxy.Close()
	p.transport.CloseIdleConnections()
}

func (p *Prefix) handler(endpoint *url.URL) http.Handler {
	server := &httputil.ReverseProxy{
		Transport: p.transport,
		// The Host header stays, as it is signed.
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = endpoint.Scheme, endpoint.Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		ModifyResponse: func(reply *http.Response) error {
			if IsRead(reply.Request) && !strings.Contains(reply.Request.URL.Path, "/cache/") {
				p.Requests.Add(1)
				p.Bytes.Add(reply.ContentLength)
			}
			return nil
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := p.fault.Load(); fault != nil && *fault != nil {
			(*fault)(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	})
}

// IsRead reports whether a request is for an object's bytes.
func IsRead(r *http.Request) bool { return r.Method == http.MethodGet && r.URL.RawQuery == "" }

// Misbehave hands every request to fault from now on, or to the server if it is nil.
func (p *Prefix) Misbehave(fault Fault) { p.fault.Store(&fault) }

// Put stores files, keyed by slash-separated path, past the proxy.
func (p *Prefix) Put(files map[string][]byte) {
	p.tb.Helper()
	if err := p.Upload(p.tb.Context(), files); err != nil {
		p.tb.Error(err)
	}
}

// Upload is [Prefix.Put] outside a test.
func (p *Prefix) Upload(ctx context.Context, files map[string][]byte) error {
	var group errgroup.Group
	group.SetLimit(16)
	for name, data := range files {
		group.Go(func() error {
			// SeaweedFS compresses the parts of a multipart upload, and then inflates megabytes for each short read.
			_, err := p.client.PutObject(ctx, p.bucket, p.prefix+"/"+name, bytes.NewReader(data), int64(len(data)),
				minio.PutObjectOptions{DisableContentSha256: true, DisableMultipart: true})
			return err
		})
	}
	return group.Wait()
}
