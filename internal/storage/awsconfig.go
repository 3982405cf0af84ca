package storage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// awsConfig is what the AWS_* variables and files say.
type awsConfig struct {
	endpoint    *url.URL
	region      string
	credentials *credentials.Credentials
	anonymous   bool
}

func loadAWSConfig(instanceRole bool) (config awsConfig, err error) {
	profile := awsProfile()
	config.region = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile.Key("region").String(), "us-east-1")
	endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile.Key("endpoint_url").String(), "s3.amazonaws.com")
	if endpoint = strings.TrimSpace(endpoint); !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	config.endpoint, err = url.Parse(endpoint)
	if err != nil || config.endpoint.Host == "" || strings.Trim(config.endpoint.Path, "/") != "" {
		// The value is not quoted, as it may hold a password.
		return config, errors.New("the S3 endpoint must be a URL without a path, such as AWS_ENDPOINT_URL=https://s3.example.com:9000")
	}

	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	// These variables name a role's source, so the metadata service is not asked.
	hasRole := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"),
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")) != ""
	if instanceRole || hasRole {
		providers = append(providers, &credentials.IAM{})
	}
	config.credentials = credentials.NewChainCredentials(providers)
	if found, _ := config.credentials.GetWithContext(nil); found.SignerType.IsAnonymous() {
		if name := os.Getenv("AWS_PROFILE"); name != "" {
			return config, fmt.Errorf("AWS_PROFILE is %q, but that profile gives no credentials; correct it, log in again, or unset it", name)
		}
		if hasRole {
			return config, errors.New("the role that AWS_WEB_IDENTITY_TOKEN_FILE or AWS_CONTAINER_CREDENTIALS_* names gives no credentials; correct it, or unset it")
		}
		// The chain would search again for every request.
		config.credentials, config.anonymous = credentials.NewStatic("", "", "", credentials.SignatureAnonymous), true
	}
	return config, nil
}

// awsProfile returns the chosen section of the config file, which is empty if there is none.
func awsProfile() *ini.Section {
	home, _ := os.UserHomeDir()
	file, err := ini.LoadSources(ini.LoadOptions{AllowNestedValues: true}, cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")))
	if err != nil {
		file = ini.Empty()
	}
	if name := os.Getenv("AWS_PROFILE"); name != "" && name != "default" {
		return file.Section("profile " + name)
	}
	return file.Section("default")
}
