package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// renewEarly keeps credentials from expiring between a request's signing and its arrival.
func renewEarly(options *aws.CredentialsCacheOptions) { options.ExpiryWindow = 10 * time.Second }

// credentialsOf tries the SDK's provider once. The machine's role is the SDK's
// last resort, so where that gives nothing, nothing is configured and requests go unsigned.
func credentialsOf(ctx context.Context, provider aws.CredentialsProvider, instanceRole bool) (_ *credentials.Credentials, anonymous bool, err error) {
	lastResort := aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil))
	if !lastResort || instanceRole {
		if _, err = provider.Retrieve(ctx); err == nil {
			return credentials.New(sdkProvider{provider}), false, nil
		} else if !lastResort {
			return nil, false, withoutSecrets(err)
		}
	}
	if name := os.Getenv("AWS_PROFILE"); name != "" {
		return nil, false, fmt.Errorf("AWS_PROFILE is %q, but that profile gives no credentials; correct it, log in again, or unset it", name)
	}
	return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), true, nil
}

// withoutSecrets words a provider's failure. The SDK's error quotes the output of a credential_process, keys and all.
func withoutSecrets(err error) error {
	if _, isProcess := errors.AsType[*processcreds.ProviderError](err); !isProcess {
		return fmt.Errorf("the AWS profile or role gives no credentials; correct it, or log in again: %w", err)
	}
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("the profile's credential_process gives no credentials: %w", exit)
	}
	return errors.New("the profile's credential_process gives no credentials: it must print JSON with Version 1, AccessKeyId and SecretAccessKey")
}

// An sdkProvider hands the SDK's credentials to minio-go. The SDK remembers and renews them, so it is asked each time.
type sdkProvider struct{ sdk aws.CredentialsProvider }

func (sdkProvider) IsExpired() bool { return true }

func (p sdkProvider) Retrieve() (credentials.Value, error) { return p.RetrieveWithCredContext(nil) }

func (p sdkProvider) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	found, err := p.sdk.Retrieve(context.Background())
	if err != nil {
		return credentials.Value{}, withoutSecrets(err)
	}
	return credentials.Value{
		AccessKeyID: found.AccessKeyID, SecretAccessKey: found.SecretAccessKey, SessionToken: found.SessionToken, SignerType: credentials.SignatureV4,
	}, nil
}
