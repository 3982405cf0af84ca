package discover

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A role is what one place in a name means.
type role uint8

const (
	partOfName role = iota
	shardNumber
	shardCount // the N of -of-N
	tag        // a hash or a UUID with which a writer keeps its files' names apart
)

// Each word is matched against the text that comes before a number.
var (
	shardWord   = regexp.MustCompile(`(?i)(^|[^a-z])(shard|part|chunk|rank)[-_. =]*$`)
	dataWord    = regexp.MustCompile(`(?i)(^|[^a-z])data[-_. =]*$`)
	versionWord = regexp.MustCompile(`(?i)(^|[^a-z])v$`)
	ofWord      = regexp.MustCompile(`(?i)^[-_]of[-_]$`)
)

// leadingDate matches, as its first group, a day with any time, or a year with its month or week.
var leadingDate = sync.OnceValue(func() *regexp.Regexp {
	const (
		year, month, day = `(?:19[7-9]\d|20[0-3]\d)`, `(?:0[1-9]|1[0-2])`, `(?:0[1-9]|[12]\d|3[01])`
		week             = `(?:0[1-9]|[1-4]\d|5[0-3])`
		// Hour 00 is left out, or the shard numbers after a date would read as times.
		hour, sixty = `(?:0[1-9]|1\d|2[0-3])`, `[0-5]\d`
		time        = `(?:T\d+(?:[-_:.]\d\d){0,2}|[-_ ]` + hour + `(?:(?:[-_:.]` + sixty + `){1,2}|` + sixty + sixty + `))?`
	)
	days := []string{year + month + day}
	for _, mark := range []string{`-`, `_`, `\.`} {
		days = append(days, year+mark+month+mark+day, day+mark+day+mark+year)
	}
	return regexp.MustCompile(`^((?:` + strings.Join(days, "|") + `)` + time + `|` + year + `[-_.]` + week + `)(?:\D|$)`)
})

// A family is the names in one folder that have one skeleton. A place has the same role in all of them.
type family struct {
	names []fileName
	// partitioned is set in a Hive folder, where writers number their files as they please.
	partitioned bool
}

func (f family) roles() []role {
	name := f.names[0]
	roles := make([]role, len(name.places))
	for place := 0; place < len(roles); place++ {
		if n := f.placesOfDateOrDecimal(place); n > 0 {
			place += n - 1
		} else if !name.isHash[place] {
			roles[place] = f.roleOfNumber(place)
		}
	}

	// A hash is a tag, unless it tells a word's datasets apart, as in cache-HASH, or is all that names the file. In a Hive it always is.
	first, prefix := slices.Index(roles, shardNumber), strings.TrimRight(name.text[0], punctuation)
	for place, isHash := range name.isHash {
		unnamed := place == 0 && isGeneric(prefix) && (first >= 0 || prefix != "")
		if isHash && (f.partitioned || unnamed || 0 <= first && first < place) {
			roles[place] = tag
		}
	}
	// Between a shard number and a tag, as in Iceberg's 00000-4-UUID, a number is the writer's too.
	for place := first + 1; first >= 0 && place < slices.Index(roles, tag); place++ {
		roles[place] = max(roles[place], shardNumber)
	}
	return roles
}

func (f family) roleOfNumber(place int) role {
	name := f.names[0]
	before, after := name.text[place], name.text[place+1]
	padded := func(n fileName) bool { return len(n.places[place]) > 1 && n.places[place][0] == '0' }
	switch {
	case versionWord.MatchString(before):
		return partOfName
	case place > 0 && ofWord.MatchString(before):
		return shardCount
	case shardWord.MatchString(before), ofWord.MatchString(after), slices.ContainsFunc(f.names, padded):
		return shardNumber
	case after != "" && !strings.Contains(punctuation, after[:1]): // as in data_1B
		return partOfName
	}
	afterHash := place > 0 && name.isHash[place-1] && strings.Trim(before, punctuation) == ""
	if (afterHash || dataWord.MatchString(before)) && (f.partitioned || f.counts(place)) || f.partitioned && place == 0 && before == "" {
		return shardNumber
	}
	return partOfName
}

// counts reports whether the numbers at a place run from 0 or 1, with few gaps.
func (f family) counts(place int) bool {
	numbers := make([]int64, len(f.names))
	for i, name := range f.names {
		numbers[i] = name.number(place)
	}
	return slices.Min(numbers) <= 1 && slices.Max(numbers) <= 2*int64(len(numbers))
}

// placesOfDateOrDecimal returns how many places from one on spell a date or a decimal in every name.
func (f family) placesOfDateOrDecimal(place int) int {
	fewest := len(f.names[0].places)
	for _, name := range f.names {
		date := leadingDate().FindStringSubmatch(name.from(place))
		if date == nil || name.isHash[place] {
			return f.placesOfDecimal(place)
		}
		fewest = min(fewest, len(digitRun.FindAllString(date[1], -1)))
	}
	return fewest
}

// placesOfDecimal is 2 for 0.05, 1.25 and 3e-05. It is 0 for c4.00001, and for gpt2.00 beside gpt2.01.
func (f family) placesOfDecimal(place int) int {
	const longestFraction = 3
	name := f.names[0]
	if place+1 == len(name.places) || name.isHash[place] || name.isHash[place+1] || shardWord.MatchString(name.text[place]) {
		return 0
	}
	mark := strings.ToLower(name.text[place+1])
	numbered := len(f.names) > 1 && f.counts(place+1)
	notDecimal := func(n fileName) bool {
		whole, fraction := n.places[place], n.places[place+1]
		return whole != "0" && (whole[0] == '0' || numbered || len(fraction) > longestFraction)
	}
	if mark != "." && mark != "e-" || ofWord.MatchString(name.text[place+2]) || slices.ContainsFunc(f.names, notDecimal) {
		return 0
	}
	return 2
}

// isGeneric reports whether a stem says nothing about the data.
func isGeneric(stem string) bool {
	return slices.Contains([]string{"", "data", "part", "shard", "chunk", "rank"}, strings.ToLower(stem))
}
