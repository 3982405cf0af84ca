package storage

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

// withoutAWSSettings clears the user's settings. It puts a loopback server in the
// place of the metadata service, and returns the number of requests that this gets.
func withoutAWSSettings(t *testing.T) *atomic.Int64 {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	var requests atomic.Int64
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "600")
		if strings.HasSuffix(r.URL.Path, "/role") {
			fmt.Fprint(w, `{"Code":"Success","AccessKeyId":"OFTHEROLE","SecretAccessKey":"s","Expiration":"2999-01-01T00:00:00Z"}`)
		} else {
			fmt.Fprint(w, "role")
		}
	}))
	t.Cleanup(metadata.Close)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	return &requests
}

// writeSetting puts text in a file, and names that in a variable.
func writeSetting(t *testing.T, variable, text string) {
	path := filepath.Join(t.TempDir(), "setting")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(variable, path)
}

// A mockBucket answers every request with an empty listing, and keeps the last one's header.
type mockBucket struct {
	*httptest.Server
	header atomic.Pointer[http.Header]
}

func newMockBucket(t *testing.T, start func(http.Handler) *httptest.Server) *mockBucket {
	bucket := &mockBucket{}
	bucket.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bucket.header.Store(&r.Header)
		fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
	}))
	t.Cleanup(bucket.Close)
	return bucket
}

// list makes a request, once it is sure that this goes to the mock. It returns the request's Authorization.
func (b *mockBucket) list(t *testing.T, store *Store) (string, error) {
	volume, err := store.buckets()
	if err != nil {
		return "", err
	} else if volume.config.endpoint.String() != b.URL {
		t.Fatalf("requests would go to %s", volume.config.endpoint)
	}
	if _, err := volume.list(t.Context(), "s3://bucket"); err != nil {
		return "", err
	}
	return b.header.Load().Get("Authorization"), nil
}

func TestServicesEndpointAndCABundle(t *testing.T) {
	withoutAWSSettings(t)
	bucket := newMockBucket(t, httptest.NewTLSServer)
	writeSetting(t, "AWS_CONFIG_FILE", "[default]\nendpoint_url = http://127.0.0.1:1\nservices = lab\n[services lab]\ns3 =\n  endpoint_url = "+bucket.URL+"\n")
	writeSetting(t, "AWS_CA_BUNDLE", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bucket.Certificate().Raw})))
	if _, err := bucket.list(t, NewStore()); err != nil {
		t.Error(err)
	}
	writeSetting(t, "AWS_CA_BUNDLE", "no certificate")
	if _, err := bucket.list(t, NewStore()); err == nil || !strings.Contains(err.Error(), "CA bundle") {
		t.Errorf("got %v", err)
	}
}

func TestSettingsAsEditorsSaveThem(t *testing.T) {
	withoutAWSSettings(t)
	bucket := newMockBucket(t, httptest.NewServer)
	writeSetting(t, "AWS_CONFIG_FILE", "\uFEFF[default]\r\nendpoint_url = "+bucket.URL+"\r\n")
	writeSetting(t, "AWS_SHARED_CREDENTIALS_FILE", "\uFEFF[default]\r\naws_access_key_id = OFTHEFILE\r\naws_secret_access_key = s")
	if signed, err := bucket.list(t, NewStore()); !strings.Contains(signed, "OFTHEFILE") {
		t.Errorf("signed %q (%v)", signed, err)
	}
}

func TestCredentialProcessRunsOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the process is a shell script")
	}
	withoutAWSSettings(t)
	bucket, script := newMockBucket(t, httptest.NewServer), filepath.Join(t.TempDir(), "get keys")
	t.Setenv("AWS_ENDPOINT_URL", bucket.URL)
	printing := func(output string) *Store {
		if err := os.WriteFile(script, []byte("#!/bin/sh\necho run >> \"$0.log\"\necho '"+output+"'\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		return NewStore()
	}
	for i, command := range []string{`"` + script + `"`, `"` + script + `" --name "a b"`, `'` + script + `'`} {
		writeSetting(t, "AWS_CONFIG_FILE", "[default]\ncredential_process = "+command+"\n")
		store := printing(`{"Version":1,"AccessKeyId":"OFTHEPROCESS","SecretAccessKey":"s"}`)
		for range 3 {
			if signed, err := bucket.list(t, store); !strings.Contains(signed, "OFTHEPROCESS") {
				t.Errorf("%s: signed %q (%v)", command, signed, err)
			}
		}
		if log, _ := os.ReadFile(script + ".log"); strings.Count(string(log), "run") != i+1 {
			t.Errorf("%s: the runs so far are %q", command, log)
		}
	}
	if _, err := bucket.list(t, printing(`{"SecretAccessKey":"hush"`)); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestMetadataServiceIsAskedOnlyIfAllowed(t *testing.T) {
	requests, bucket := withoutAWSSettings(t), newMockBucket(t, httptest.NewServer)
	t.Setenv("AWS_ENDPOINT_URL", bucket.URL)
	t.Setenv("AWS_DEFAULTS_MODE", "auto")
	if signed, err := bucket.list(t, NewStore()); signed != "" || err != nil || requests.Load() > 0 {
		t.Errorf("by default: signed %q (%v), after %d requests", signed, err, requests.Load())
	}
	store := NewStore()
	store.InstanceRole = true
	if signed, err := bucket.list(t, store); !strings.Contains(signed, "OFTHEROLE") {
		t.Errorf("when allowed: signed %q (%v)", signed, err)
	}
	requests.Store(0)
	writeSetting(t, "AWS_CONFIG_FILE", "[default]\nrole_arn = arn:aws:iam::1:role/a\ncredential_source = Ec2InstanceMetadata\n")
	if _, err := bucket.list(t, NewStore()); err == nil || requests.Load() > 0 {
		t.Errorf("as a role's source: %v, after %d requests", err, requests.Load())
	}
}

func TestChargesAreAcceptedOnlyIfAsked(t *testing.T) {
	withoutAWSSettings(t)
	bucket := newMockBucket(t, httptest.NewServer)
	t.Setenv("AWS_ENDPOINT_URL", bucket.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for _, pays := range []bool{false, true} {
		store := NewStore()
		store.RequesterPays = pays
		signed, err := bucket.list(t, store)
		volume, _ := store.buckets()
		if err != nil || strings.Contains(signed, "x-amz-request-payer") != pays || (volume.getOptions().Header().Get("X-Amz-Request-Payer") != "") != pays {
			t.Errorf("paying %t: signed %q (%v)", pays, signed, err)
		}
	}
}

func TestRegionAndEndpointComeFromVariablesThenTheProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte("[default]\r\nregion = a\r\n[profile lab]\r\nregion = b\r\nendpoint_url = s3.lab.test:9000/\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	withoutAWSSettings(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for _, step := range []struct{ name, value, want string }{
		{"AWS_CONFIG_FILE", path, "a https://s3.amazonaws.com"},
		{"AWS_PROFILE", "lab", "b https://s3.lab.test:9000/"},
		{"AWS_DEFAULT_REGION", "c", "c https://s3.lab.test:9000/"},
		{"AWS_ENDPOINT_URL", "http://other.test", "c http://other.test"},
	} {
		t.Setenv(step.name, step.value)
		if config, err := loadAWSConfig(false); err != nil || config.region+" "+config.endpoint.String() != step.want {
			t.Errorf("with %s: %s %v (%v)", step.name, config.region, config.endpoint, err)
		}
	}
}

func TestRoleWithoutCredentialsIsAnError(t *testing.T) {
	withoutAWSSettings(t)
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", refusing.URL)
	if _, err := loadAWSConfig(false); err == nil || !strings.Contains(err.Error(), "gives no credentials") {
		t.Errorf("got %v", err)
	}
}
