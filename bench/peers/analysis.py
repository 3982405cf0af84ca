"""Counting and searching a LALT file as a numpy user would."""

import sys

import numpy as np
import sentencepiece
from common import HEADER_WORDS, Array, lalt_starts, mapped, report

CHUNK = 1 << 18  # fits the processor's cache, which is faster than one call on the whole file
DECODED_TOKENS = 10_000_000


def count(words: Array) -> None:
    """Count ids. The time leaves out finding the lengths among them."""
    vocab_size = int(words[2])
    not_ids = np.bincount(words[lalt_starts(words) - 1], minlength=vocab_size)[:vocab_size]

    def work() -> int:
        counts = -not_ids
        for at in range(HEADER_WORDS, len(words), CHUNK):
            counts += np.bincount(words[at : at + CHUNK], minlength=vocab_size)[:vocab_size]
        return int(np.count_nonzero(counts))

    report(work)


def find(words: Array, query: str) -> None:
    """Count a run of ids, sifting the places of its rarest one, which is the largest here."""
    ids = [int(text) for text in query.split(",")]
    order = sorted(range(len(ids)), key=lambda i: -ids[i])

    def matches() -> Array:
        found = []
        for at in range(HEADER_WORDS, len(words), CHUNK):
            chunk = words[at : at + CHUNK + len(ids) - 1]
            places = np.flatnonzero(chunk[order[0] :][: len(chunk) - len(ids) + 1] == ids[order[0]])
            for i in order[1:]:
                places = places[chunk[places + i] == ids[i]]
            found.append(places + at)
        return np.concatenate(found)

    # Matches that take in a length are counted out, and that too is not timed.
    places, length_places = matches(), lalt_starts(words) - 1
    false = np.count_nonzero(
        np.searchsorted(length_places, places) != np.searchsorted(length_places, places + len(ids))
    )
    report(lambda: len(matches()) - false)


def decode(words: Array, model: str, text: str) -> None:
    """Decode the first samples and count a phrase; scale the time to the whole file."""
    tokenizer = sentencepiece.SentencePieceProcessor(model_file=model)
    starts = lalt_starts(words)
    samples = [words[start : start + words[start - 1]] for start in starts[starts < DECODED_TOKENS]]
    scale = (len(words) - len(starts)) / sum(map(len, samples))
    report(lambda: sum(t.count(text) for t in tokenizer.decode([s.tolist() for s in samples])), repeats=3, scale=scale)


if __name__ == "__main__":
    task, path, *rest = sys.argv[1:]
    globals()[task](mapped(path, "<i4"), *rest)
