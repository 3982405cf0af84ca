package storage

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/config"
)

// awsFiles returns the paths that the SDK is to read as the config and the credentials file. Where
// it would misread one, that is a private copy. Call remove as soon as the SDK has read them.
func awsFiles() (configFile, credentialsFile string, remove func(), err error) {
	paths := []string{
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
	}
	var copies []string
	for i, path := range paths {
		text, _ := os.ReadFile(path) // The SDK decides what a missing file means.
		if respelled := respellForSDK(text); !bytes.Equal(respelled, text) && err == nil {
			paths[i], err = writePrivate(respelled)
			copies = append(copies, paths[i])
		}
	}
	return paths[0], paths[1], func() {
		for _, path := range copies {
			_ = os.Remove(path)
		}
	}, err
}

// respellForSDK works around two faults of the Go SDK. It skips a section that follows a byte-order mark.
// And it strips the quotes from both ends of a value, which breaks a command such as "my keys" --name "a b".
func respellForSDK(text []byte) []byte {
	quotedCommand := regexp.MustCompile(`(?m)^(credential_process\s*=[ \t]*)(".*"|'.*')[ \t\r]*$`)
	return quotedCommand.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte(`$1"$2"`))
}

func writePrivate(text []byte) (path string, err error) {
	file, err := os.CreateTemp("", "laltweb-aws.*.tmp")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Close())
}
