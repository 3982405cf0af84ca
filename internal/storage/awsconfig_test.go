package storage

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRegionAndEndpointComeFromVariablesThenTheProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte("[default]\r\nregion = a\r\n[profile lab]\r\nregion = b\r\nendpoint_url = s3.lab.test:9000/\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_PROFILE"} {
		t.Setenv(name, "")
	}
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
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", refusing.URL)
	if _, err := loadAWSConfig(false); err == nil || !strings.Contains(err.Error(), "gives no credentials") {
		t.Errorf("got %v", err)
	}
}
