package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	maxAttempts = 6
	firstPause  = 50 * time.Millisecond // It doubles each time.
	// maxRequests bounds the connections, and is above the size of a usual batch.
	maxRequests = 256
)

var errStalled = errors.New("the server stopped answering")

// An attempt is one try at a request. It is cancelled if it makes no progress,
// which it reports by writing to it.
type attempt struct {
	ctx         context.Context //nolint:containedctx // The attempt is the context's scope.
	client      *minio.Core
	bucket, key string
	watchdog    *time.Timer
	patience    time.Duration
}

func (a *attempt) Write(moved []byte) (int, error) {
	a.watchdog.Reset(a.patience)
	return len(moved), nil
}

// try makes a request about the object at path, and repeats it while it fails
// with a transient error. minio-go's own retries would not cover a body that is cut.
func (v *bucketVolume) try(ctx context.Context, path string, request func(*attempt) error) error {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, s3Scheme), "/")
	for n, pause := 1, firstPause; ; n, pause = n+1, 2*pause {
		client, region, err := v.clientFor(bucket)
		if err != nil {
			return err
		}
		err = v.once(ctx, &attempt{client: client, bucket: bucket, key: key, patience: v.patience}, request)
		if err == nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		reply, _ := errors.AsType[minio.ErrorResponse](err)
		if reply.Region != "" && reply.Region != region {
			v.noteRegion(bucket, reply.Region)
		} else if !isRetryable(err, reply) {
			return v.describe(err, reply)
		}
		if n == maxAttempts {
			return fmt.Errorf("%w, in each of %d attempts", v.describe(err, reply), n)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

func (v *bucketVolume) once(ctx context.Context, a *attempt, request func(*attempt) error) error {
	if err := v.requests.Acquire(ctx, 1); err != nil {
		return err
	}
	defer v.requests.Release(1)
	var cancel context.CancelCauseFunc
	a.ctx, cancel = context.WithCancelCause(ctx)
	defer cancel(nil)
	a.watchdog = time.AfterFunc(a.patience, func() { cancel(errStalled) })
	defer a.watchdog.Stop()
	if err := request(a); err != nil {
		return cmp.Or(context.Cause(a.ctx), err)
	}
	return nil
}

// acceptCharges adds the header that a requester-pays bucket demands, if the user has agreed to pay.
func (v *bucketVolume) acceptCharges(options interface{ Set(header, value string) }) {
	if v.requesterPays {
		options.Set("X-Amz-Request-Payer", "requester")
	}
}

func (v *bucketVolume) getOptions() (options minio.GetObjectOptions) {
	v.acceptCharges(&options)
	return options
}

func isRetryable(err error, reply minio.ErrorResponse) bool {
	status := reply.StatusCode
	return !errors.Is(err, ErrChanged) && (status < 300 || status >= 500 ||
		status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || reply.Code == "RequestTimeout")
}

var plainCode = regexp.MustCompile(`^[A-Z][a-z][A-Za-z]{0,40}$`)

// describe keeps only the status and the code of a reply, since servers quote
// access keys in their messages.
func (v *bucketVolume) describe(err error, reply minio.ErrorResponse) error {
	if reply.StatusCode < 300 {
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			return urlErr.Err
		}
		return err
	}
	answer := strings.TrimSpace(fmt.Sprint("S3 answers ", reply.StatusCode, " ", plainCode.FindString(reply.Code)))
	switch {
	case reply.StatusCode == http.StatusPreconditionFailed:
		return ErrChanged
	case reply.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%w (%s)", fs.ErrNotExist, answer)
	case reply.StatusCode == http.StatusForbidden && v.config.anonymous:
		return fmt.Errorf("%w (%s, and no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give --instance-role)",
			fs.ErrPermission, answer)
	case reply.StatusCode == http.StatusForbidden && !v.requesterPays:
		return fmt.Errorf("%w (%s; a requester-pays bucket needs --request-payer requester)", fs.ErrPermission, answer)
	case reply.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w (%s)", fs.ErrPermission, answer)
	}
	return errors.New(answer)
}

// clientFor returns the client for the region in which a bucket is believed to be.
func (v *bucketVolume) clientFor(bucket string) (_ *minio.Core, region string, _ error) {
	if err := s3utils.CheckValidBucketName(bucket); err != nil {
		return nil, "", fmt.Errorf("%q: %w", bucket, err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	region = cmp.Or(v.regions[bucket], v.config.region)
	if v.clients[region] == nil {
		client, err := minio.NewCore(v.config.endpoint.Host, &minio.Options{
			Creds: v.config.credentials, Secure: v.config.endpoint.Scheme == "https", Region: region, Transport: v.transport, MaxRetries: 1,
		})
		if err != nil {
			return nil, "", err
		}
		v.clients[region] = client
	}
	return v.clients[region], region, nil
}

func (v *bucketVolume) noteRegion(bucket, region string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.regions[bucket] = region
}
