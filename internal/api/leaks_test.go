package api

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

const riddle = "What walks on four legs in the morning and three at night?"

// serveAgainst serves a training and a test split, with benchmarks from another folder.
func serveAgainst(t *testing.T, benchmarks files) (s *site, folder string) {
	folder = t.TempDir()
	storagetest.Write(t, folder, benchmarks)
	settings := catalog.Settings{Tokenizer: "bytes"}
	for name := range benchmarks {
		settings.Against = append(settings.Against, filepath.Join(folder, name))
	}
	slices.Sort(settings.Against)
	return serveFiles(t, files{
		"web_train.bin": lalttest.File(256, idsOf("Nothing here."), idsOf("Q: "+strings.ToUpper(riddle)), idsOf(riddle+" A man.")),
		"web_test.bin":  lalttest.File(256, idsOf("Short"), idsOf(riddle)),
		"zoo.bin":       lalttest.File(256, idsOf("Lions")),
	}, withSettings(settings)), folder
}

func TestLeaks(t *testing.T) {
	s, _ := serveAgainst(t, files{
		"quiz.jsonl": []byte(`{"q":"Why?"}` + "\n" + `{"id":"r1","q":"` + riddle + `"}`),
		"empty.txt":  []byte("\n"),
		"short.txt":  []byte("Why?"),
	})
	s.wantJSON("web_train/leaks", `{"others":[{"name":"empty","kind":"benchmark"},{"name":"quiz","kind":"benchmark"},
		{"name":"short","kind":"benchmark"},{"name":"web_test","kind":"split"},{"name":"zoo","kind":"dataset"}]}`)
	for _, other := range []string{"quiz", "web_test"} {
		s.wantJSON("web_train/leaks/"+other, `{"total":1,"next":null,"n_items":2,"n_leaked":1,"n_too_short":1,"n_samples":2,"ngram":8,"threshold":0.5,
			"note":"1 item of `+other+` could not be looked for, with under 8 distinctive words",
			"items":[{"item":1,"index":1,"score":1,"text":"`+riddle+`", "truncated": false,"n_samples":2,"samples":[{"index":1,"start":3,"end":60},{"index":2,"start":0,"end":57}]}]}`)
		for filter, want := range map[string][]int64{"leaking=": {1, 2}, "not_leaking=": {0}} {
			if got := indicesOf(s, "web_train/samples?"+filter+other); !slices.Equal(got, want) {
				t.Errorf("%s%s: got %v", filter, other, got)
			}
		}
	}
	s.wantJSON("web_train/leaks/quiz/1?limit=1&offset=1", `{"total":2,"next":null,"samples":[{"index":2,"start":0,"end":57}]}`)
	s.wantJSON("web_train/leaks/quiz/0", `{"total":0,"next":null,"samples":[]}`)
	if got := fetch[leaksReply](s, "web_train/leaks/quiz?ngram=13&threshold=90%25"); got.TooShort != 2 || got.Threshold != 0.9 {
		t.Errorf("got %+v", got)
	}
	s.wantProblem("web_train/leaks/empty", 400, "no text")
	s.wantProblem("web_train/samples?not_leaking=short", 422, "none could be looked for")
	s.wantProblem("web_train/samples?leaking=quizz", 400, "there are: empty, quiz")
	s.wantProblem("web_train/leaks/quizz", 404, "no dataset or benchmark")
	s.wantProblem("web_train/leaks/quiz/2", 404, "no item")
	s.wantProblem("web_train/leaks/quiz?threshold=50", 400, "at most 1")
}

func TestLeaksFollowTheBenchmarksFile(t *testing.T) {
	s, folder := serveAgainst(t, files{"quiz.txt": []byte("How many roads must one walk down before one is home?")})
	if got := fetch[leaksReply](s, "web_train/leaks/quiz"); got.Leaked != 0 || got.Note != nil {
		t.Errorf("got %+v", got)
	}
	storagetest.Write(t, folder, files{"quiz.txt": []byte(riddle)})
	s.eventually("the new item is found", func() bool { return strings.Contains(string(s.get("web_train/leaks/quiz").body), `"n_leaked":1`) })
}

func TestLeaksAndNearDuplicatesInABucketWithADamagedShard(t *testing.T) {
	bucket, cut := s3test.New(t, "private"), lalttest.File(256, idsOf(fable+"!"), idsOf(riddle))
	bucket.Put(files{
		"data/web_000.bin": lalttest.File(256, idsOf(fable), idsOf("So: "+riddle)), "data/web_001.bin": cut[:len(cut)-1],
		"quiz/a.txt": []byte(riddle), "quiz/b.jsonl": []byte(`{"q":"` + fable + `"}`), "quiz/README.md": []byte(riddle),
	})
	s := servePath(t, bucket.URL+"/data", withSettings(catalog.Settings{Tokenizer: "bytes", Against: catalog.Strings{bucket.URL + "/quiz"}}))
	if got := fetch[leaksReply](s, "web/leaks/quiz"); got.Count != 2 || got.Leaked != 2 || got.Samples != 3 || !strings.Contains(*got.Note, "web is damaged") {
		t.Errorf("got %+v", got)
	}
	s.wantJSON("web/duplicates/0?similarity=0.9", `{"total":2,"next":null,"indices":[0,2]}`)
	if got := indicesOf(s, "web/samples?match=crow.*water"); !slices.Equal(got, []int64{0, 2}) {
		t.Errorf("the expression matches %v", got)
	}
}
