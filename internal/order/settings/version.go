package settings

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Version is a release's major and minor number.
type Version struct{ Major, Minor int }

// Newest stands for a version that was not given.
var Newest = Version{Major: math.MaxInt}

// Before reports whether v is older than major.minor.
func (v Version) Before(major, minor int) bool {
	return v.Major < major || v.Major == major && v.Minor < minor
}

// Version reads a release as its tags spell it, such as 0.9, v1.0 or core_r0.9.0.
func (v Value) Version() Version {
	if !v.Given() || slices.Contains([]string{"main", "master", "latest"}, strings.ToLower(v.Text())) {
		return Newest
	}
	// As a number, 0.10 cannot be told from 0.1.
	if _, isFloat := v.raw.(float64); isFloat && strings.HasSuffix(v.Text(), ".1") {
		v.Failf("in quotes, or 0.10 would read as 0.1")
	}
	parts := regexp.MustCompile(`^(?:core_)?[vr]?(\d{1,4})(?:\.(\d{1,4})(?:\D.*)?)?$`).FindStringSubmatch(v.Text())
	if parts == nil {
		v.Failf(`a release such as "0.9"`)
		return Newest
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return Version{major, minor}
}
