package main

import "os"

func (b *bench) chat() {
	folder := b.path("data", "chat")
	if _, err := os.Stat(folder); err != nil {
		b.run(b.python("chat.py", "make", folder)...)
	}
	s := b.start(b.laltweb(folder)...)
	defer s.stop()
	theirs := b.peer(b.python("chat.py", "count", folder)...)
	agree("trained tokens", s.field("chat/training", "n_trained_tokens"), theirs.Answer)
	ours := b.firstTime([]string{folder}, []string{"chat/findings", "chat/training"})
	b.report.compare("Every check, with turns and masks, on 100k chats in Parquet", seconds, ours, "pyarrow counting the trained tokens alone", theirs.Seconds, 1)
}
