"""Leaks, near-duplicates and regular expressions, as people find them in decoded text: corpus.py TASK FOLDER ...

The corpus is runs of 8 GPT-2 tokens, drawn from the prose of Python's own manual. Its head is a
dataset too. That holds all planted leaks, and is what the slow peers read; their times are scaled.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import tiktoken
from common import Array, report
from datasketch import MinHash, MinHashLSH
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext.openai_public import r50k_pat_str

EOS, RUN_TOKENS, HEAD_TOKENS = 50256, 8, 2_000_000
ITEMS, ITEM_WORDS, LEAKED_ITEMS, NGRAM = 10_000, 50, 100, 8
NEAR_DUPLICATE_EVERY, TEXT_FILES = 50, 8
WORD = re.compile(r"[^\W_]+")
random = np.random.default_rng(1)


def documents_of(source: Array, tokens: int) -> list[Array]:
    """Every 50th document is an earlier one with a token added. The first ones, which get the leaks, have no copies."""
    lengths = np.maximum(random.lognormal(np.log(450) - 0.32, 0.8, tokens // 450), 100).astype(int) // RUN_TOKENS
    documents: list[Array] = []
    for i, runs in enumerate(lengths):
        starts = random.integers(len(source) - RUN_TOKENS, size=runs)
        ids = source[(starts[:, None] + np.arange(RUN_TOKENS)).ravel()]
        if i > LEAKED_ITEMS and i % NEAR_DUPLICATE_EVERY == 0:
            ids = np.append(documents[random.integers(LEAKED_ITEMS, i)], ids[0])
        documents.append(ids)
    return documents


def make(folder: Path, ranks: str, tokens: str) -> None:
    gpt2 = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=load_tiktoken_bpe(ranks), special_tokens={})
    prose = " ".join(" ".join(topics.values()).encode("ascii", "ignore").decode().split())
    documents = documents_of(np.array(gpt2.encode(prose), dtype="<u2"), int(tokens))
    head = np.searchsorted(np.cumsum([len(ids) for ids in documents]), HEAD_TOKENS)
    words = WORD.findall(prose)
    items = [" ".join(words[i] for i in row) for row in random.integers(len(words), size=(ITEMS, ITEM_WORDS))]
    for i, item in enumerate(items[:LEAKED_ITEMS]):
        planted = np.array(gpt2.encode(f" {item.upper()}."), dtype="<u2")
        documents[i] = np.append(documents[i], planted)

    for name in "data", "text":
        (folder / name).mkdir(parents=True)
    (folder / "items.jsonl").write_text("".join(json.dumps({"question": item}) + "\n" for item in items))
    for name, kept in ("head", documents[:head]), ("corpus", documents):
        np.concatenate([np.append(ids, EOS) for ids in kept]).astype("<u2").tofile(folder / "data" / f"{name}.bin")
    texts = [gpt2.decode(ids.tolist()) + "<|endoftext|>\n" for ids in documents]
    (folder / "head.txt").write_text("".join(texts[:head]))
    for i in range(TEXT_FILES):
        (folder / "text" / f"{i}.txt").write_text("".join(texts[i::TEXT_FILES]))


def scale_of(folder: Path) -> float:
    return (folder / "data/corpus.bin").stat().st_size / (folder / "data/head.bin").stat().st_size


def ngrams(text: str) -> list[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return list(zip(*(words[i:] for i in range(NGRAM)), strict=False))


def leaks(folder: Path) -> None:
    """Count the items that are half covered by n-grams of the text. Only the scan is timed."""
    items = [ngrams(json.loads(line)["question"]) for line in (folder / "items.jsonl").read_text().splitlines()]
    wanted, texts = {ngram for item in items for ngram in item}, (folder / "head.txt").read_text().splitlines()

    def scan() -> set[tuple[str, ...]]:
        return {ngram for text in texts for ngram in wanted.intersection(ngrams(text))}

    found = scan()
    covered = [{i + k for i, ngram in enumerate(item) if ngram in found for k in range(NGRAM)} for item in items]
    leaked = sum(2 * len(words) >= ITEM_WORDS for words in covered)
    report(lambda: scan() and leaked, repeats=3, scale=scale_of(folder))


def similar(folder: Path) -> None:
    """Count the documents that datasketch finds an earlier one for."""
    ids = np.fromfile(folder / "data/head.bin", dtype="<u2")
    documents = [part.tobytes() for part in np.split(ids, np.flatnonzero(ids == EOS)[:-1] + 1)]

    def count() -> int:
        index, repeats = MinHashLSH(threshold=0.8), 0
        spans = ([document[at : at + 10] for at in range(0, len(document) - 8, 2)] for document in documents)
        for i, sketch in enumerate(MinHash.generator(spans)):
            repeats += bool(index.query(sketch))
            index.insert(i, sketch)
        return repeats

    report(count, repeats=1, scale=scale_of(folder))


def short_documents(path: Path, millions: str, copies_per_million: str) -> None:
    """Write a flat stream of documents of 11 random tokens and EOS, a few of which are copies."""
    random, copies = np.random.default_rng(1), int(copies_per_million)
    with path.open("wb") as file:
        for _ in range(int(millions)):
            ids = random.integers(EOS, size=(1_000_000, 12), dtype=np.uint16)
            ids[:, -1] = EOS
            ids[-copies:] = ids[:copies]
            ids.tofile(file)


def grep(folder: Path, expression: str) -> None:
    """Count matches on two threads. As in Go's syntax, the classes are ASCII, which is also faster."""
    rg = Path(sys.executable).with_name("rg")
    command = [str(rg), "-j2", "--no-unicode", "--count-matches", "--no-filename", expression, str(folder / "text")]
    report(lambda: sum(map(int, subprocess.run(command, capture_output=True, check=False).stdout.split())))


if __name__ == "__main__":
    task, path, *rest = sys.argv[1:]
    globals()[task](Path(path), *rest)
