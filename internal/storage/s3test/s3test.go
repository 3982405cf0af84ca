// Package s3test gives tests a real S3 server behind a proxy that can misbehave.
// The server is the one that LALTWEB_TEST_S3 names, as .ci/seaweedfs starts it.
package s3test

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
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

	tb             testing.TB
	client         *minio.Client
	bucket, prefix string
	fault          atomic.Pointer[Fault]
}

// New points the AWS_* variables at a new proxy, or skips the test if there is
// no server. Only the bucket "public" can be read without credentials.
func New(tb testing.TB, bucket string) *Prefix {
	tb.Helper()
	endpoint, err := url.Parse(os.Getenv("LALTWEB_TEST_S3"))
	if err != nil || endpoint.Host == "" {
		tb.Skip("LALTWEB_TEST_S3 is not set; run the tests through .ci/seaweedfs")
	}
	p := &Prefix{tb: tb, bucket: bucket, prefix: strings.ToLower(rand.Text())}
	p.URL = "s3://" + bucket + "/" + p.prefix
	p.client, err = minio.New(endpoint.Host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1"})
	if err != nil {
		tb.Fatal(err)
	}
	_ = p.client.MakeBucket(tb.Context(), bucket, minio.MakeBucketOptions{}) // Another test may have made it.

	proxy := httptest.NewServer(p.proxy(endpoint))
	tb.Cleanup(proxy.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			tb.Setenv(name, "")
		}
	}
	absent := filepath.Join(tb.TempDir(), "absent")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": proxy.URL, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
	} {
		tb.Setenv(name, value)
	}
	return p
}

func (p *Prefix) proxy(endpoint *url.URL) http.Handler {
	transport := &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	p.tb.Cleanup(transport.CloseIdleConnections)
	server := &httputil.ReverseProxy{
		Transport: transport,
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
	var group errgroup.Group
	group.SetLimit(16)
	for name, data := range files {
		group.Go(func() error {
			_, err := p.client.PutObject(p.tb.Context(), p.bucket, p.prefix+"/"+name, bytes.NewReader(data), int64(len(data)),
				minio.PutObjectOptions{DisableContentSha256: true})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		p.tb.Error(err)
	}
}
