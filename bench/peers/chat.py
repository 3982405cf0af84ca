"""A chat set in Parquet, and its trained tokens as pyarrow counts them: chat.py make|count FOLDER."""

import json
import sys
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import Array, report
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

ROWS, RUN, IGNORED = 100_000, 8, -100
START, END = "<|im_start|>", "<|im_end|>"
random = np.random.default_rng(1)


def train(text: str) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator([text], trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False))
    tokenizer.add_special_tokens([START, END])
    return tokenizer


def make(folder: Path) -> None:
    """Write conversations of about 450 tokens in Qwen's template. Their words are runs of Python's manual."""
    text = " ".join(word for topic in topics.values() for word in topic.split() if word.isalpha())
    tokenizer = train(text)
    words = np.array(tokenizer.encode(text).ids, dtype=np.int32)
    headers = {role: np.array(tokenizer.encode(f"{START}{role}\n").ids) for role in ("user", "assistant")}
    end = np.array(tokenizer.encode(f"{END}\n").ids)
    ids: list[Array] = []
    labels: list[Array] = []
    lengths = np.zeros(ROWS + 1, dtype=np.int32)
    for row in range(ROWS):
        for role in ["user", "assistant"] * int(random.integers(1, 4)):
            starts = random.integers(len(words) - RUN, size=random.integers(2, 15 if role == "user" else 37))
            turn = np.concatenate([headers[role], words[(starts[:, None] + np.arange(RUN)).ravel()], end])
            ids.append(turn.astype(np.int32))
            labels.append(turn.astype(np.int64))
            labels[-1][: len(headers[role]) if role == "assistant" else None] = IGNORED
            lengths[row + 1] += len(turn)
    folder.mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": END}))
    offsets = pa.array(lengths.cumsum(dtype=np.int32))
    columns = {"input_ids": ids, "labels": labels}
    table = pa.table({name: pa.ListArray.from_arrays(offsets, np.concatenate(v)) for name, v in columns.items()})
    pq.write_table(table, folder / "chat.parquet", row_group_size=10_000)


def count(folder: Path) -> None:
    def work() -> int:
        labels = pq.read_table(folder / "chat.parquet", columns=["labels"])["labels"]
        return int(pc.sum(pc.not_equal(pc.list_flatten(labels), IGNORED)).as_py())

    report(work)


if __name__ == "__main__":
    {"make": make, "count": count}[sys.argv[1]](Path(sys.argv[2]))
