package storage

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// awsConfig is what the AWS_* variables and files say, as Amazon's SDK reads them.
type awsConfig struct {
	endpoint    *url.URL
	region      string
	credentials *credentials.Credentials
	anonymous   bool
	// authorities are those of AWS_CA_BUNDLE or the profile's ca_bundle, or nil for the system's.
	authorities *x509.CertPool
}

func loadSDKConfig(ctx context.Context, instanceRole bool) (aws.Config, error) {
	configFile, credentialsFile, remove, err := awsFiles()
	defer remove()
	if err != nil {
		return aws.Config{}, err
	}
	metadataService := imds.ClientDisabled
	if instanceRole {
		metadataService = imds.ClientDefaultEnableState
	}
	return config.LoadDefaultConfig(ctx,
		config.WithSharedConfigFiles([]string{configFile}), config.WithSharedCredentialsFiles([]string{credentialsFile}),
		config.WithDefaultRegion("us-east-1"), config.WithCredentialsCacheOptions(renewEarly),
		config.WithEC2IMDSClientEnableState(metadataService),
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // The "auto" mode would ask the metadata service too.
	)
}

func loadAWSConfig(instanceRole bool) (c awsConfig, err error) {
	ctx := context.Background()
	loaded, err := loadSDKConfig(ctx, instanceRole)
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return c, fmt.Errorf("the AWS files have no profile %q; correct AWS_PROFILE, or unset it", missing.Profile)
	} else if err != nil {
		return c, fmt.Errorf("reading the AWS settings: %w", err)
	}
	if client, ok := loaded.HTTPClient.(*awshttp.BuildableClient); ok && client.GetTransport().TLSClientConfig != nil {
		c.authorities = client.GetTransport().TLSClientConfig.RootCAs
	}
	c.region = loaded.Region
	if c.endpoint, err = parseEndpoint(s3Endpoint(ctx, &loaded)); err != nil {
		return c, err
	}
	c.credentials, c.anonymous, err = credentialsOf(ctx, loaded.Credentials, instanceRole)
	return c, err
}

// s3Endpoint takes the variables before the profile, and in each the setting for S3 before that for all services.
func s3Endpoint(ctx context.Context, loaded *aws.Config) (endpoint string) {
	if ignored, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, loaded.ConfigSources); ignored {
		return ""
	}
	for _, source := range loaded.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			endpoint = cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), source.BaseEndpoint)
		case config.SharedConfig:
			forS3, _, _ := source.GetServiceBaseEndpoint(ctx, "S3")
			endpoint = cmp.Or(endpoint, forS3, source.BaseEndpoint)
		}
	}
	return endpoint
}

func parseEndpoint(text string) (*url.URL, error) {
	if text = cmp.Or(strings.TrimSpace(text), "s3.amazonaws.com"); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Host == "" || strings.Trim(endpoint.Path, "/") != "" {
		// The value is not quoted, as it may hold a password.
		return nil, errors.New("the S3 endpoint must be a URL without a path, such as AWS_ENDPOINT_URL=https://s3.example.com:9000")
	}
	return endpoint, nil
}
