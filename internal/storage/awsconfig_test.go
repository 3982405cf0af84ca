package storage

import (
	"os"
	"path/filepath"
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
