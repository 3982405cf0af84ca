package catalog

import "testing"

func TestDiffersAsSplit(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"train", "val"}:                             true,
		{"fineweb_train", "fineweb_validation"}:      true,
		{"Train.v2", "DEV.v2"}:                       true,
		{"/train/run1/train", "/train/run1/test"}:    true,
		{"/d/split=train/en", "/d/split=eval/en"}:    true,
		{"train_text_document", "val_text_document"}: true,
		{"val", "train"}:                             false,
		{"train", "train"}:                           false,
		{"a_train", "b_test"}:                        false,
		{"train1", "test2"}:                          false,
		{"pretrain", "pretest"}:                      false,
		{"train", "test_hard"}:                       false,
	} {
		if got := differsAsSplit(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %t", pair, got)
		}
	}
}
