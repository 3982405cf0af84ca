"""Encodes texts with the tokenizers' own libraries.

Usage: oracle.py FOLDER [TOKENIZER...]

FOLDER holds texts.json, train.txt and OpenAI's rank files. Without a TOKENIZER, small ones of every
kind are trained there. The output is JSON: from each tokenizer's path or name to the ids of each text.
"""

import base64
import json
import os
import sys
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sentencepiece
import tiktoken
from tiktoken_ext import openai_public
from tokenizers import AddedToken, Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre
from tokenizers.implementations import BertWordPieceTokenizer, ByteLevelBPETokenizer

Encode = Callable[[str], list[int]]
Cases = Iterator[tuple[object, Encode]]

SIZE = 900
LLAMA3 = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
POSSESSIVE = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s"
)
BLOOM = " ?[^(\\s|[.,!?…。，、।۔،])]+"


def from_file(path: Path) -> Encode:
    if path.suffix == ".model":
        return sentencepiece.SentencePieceProcessor(model_file=str(path)).encode  # type: ignore[no-any-return]
    return from_tokenizer(Tokenizer.from_file(str(path)))


def from_tokenizer(tokenizer: Any) -> Encode:
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids


def train_sentencepiece() -> Cases:
    variants: dict[str, dict[str, Any]] = {
        "default": {},
        "llama": {
            "normalization_rule_name": "identity",
            "remove_extra_whitespaces": False,
            "byte_fallback": True,
            "split_digits": True,
            "allow_whitespace_only_pieces": True,
        },
        "symbols": {
            "user_defined_symbols": ["<mask>", "ing", "\n"],
            "control_symbols": ["<eot>"],
            "add_dummy_prefix": False,
        },
        "suffix": {"treat_whitespace_as_suffix": True, "normalization_rule_name": "nmt_nfkc_cf"},
        "phrases": {"split_by_whitespace": False},
    }
    for kind in ("bpe", "unigram"):
        for name, options in variants.items():
            sentencepiece.SentencePieceTrainer.train(
                input="train.txt",
                model_prefix=f"{kind}-{name}",
                model_type=kind,
                vocab_size=SIZE,
                hard_vocab_limit=False,
                character_coverage=0.99,
                num_threads=1,
                minloglevel=2,
                **options,
            )
            path = Path(f"{kind}-{name}.model")
            yield path, from_file(path)


def compiled_rule() -> bytes:
    """Returns SentencePiece's default normalization rule, which is field 2 of the normalizer's message."""
    rest = Path("bpe-default.model").read_bytes().partition(b"\x0a\x08nmt_nfkc\x12")[2]
    size = sum((byte & 0x7F) << (7 * i) for i, byte in enumerate(rest[:3]))
    return rest[3 : 3 + size]


def pipelines() -> Iterator[tuple[str, Any, list[Any], list[Any]]]:
    unsplit = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    fallback = {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True}
    yield "gpt2", models.BPE(), [], [pre.ByteLevel(add_prefix_space=False)]
    yield "roberta", models.BPE(), [norm.NFKC()], [pre.ByteLevel()]
    yield "llama3", models.BPE(ignore_merges=True), [norm.NFC()], [pre.Split(Regex(LLAMA3), "isolated"), unsplit]
    yield "possessive", models.BPE(), [], [pre.Split(Regex(POSSESSIVE), "removed", invert=True), unsplit]
    yield "bloom", models.BPE(), [], [pre.Split(Regex(BLOOM), "isolated"), unsplit]
    yield (
        "falcon",
        models.BPE(),
        [],
        [pre.Punctuation("contiguous"), pre.ByteLevel(), pre.Digits(), pre.Split(Regex(r"\d{3}"), "isolated")],
    )
    yield "llama2", models.BPE(**fallback), [norm.Prepend("▁"), norm.Replace(" ", "▁")], []
    yield "mistral", models.BPE(**fallback), [], [pre.Metaspace(prepend_scheme="first", split=False)]
    yield (
        "stripped",
        models.BPE(unk_token="<unk>"),
        [norm.Strip()],
        [pre.Digits(True), pre.Metaspace(prepend_scheme="first")],
    )
    squeeze = norm.Replace(Regex(r"\s+"), " ")
    yield (
        "clip",
        models.BPE(unk_token="<unk>", end_of_word_suffix="</w>"),
        [squeeze, norm.Lowercase()],
        [pre.Whitespace()],
    )
    yield "prefixed", models.BPE(continuing_subword_prefix="##"), [norm.Nmt()], [pre.CharDelimiterSplit(" ")]
    yield "t5", models.Unigram(), [norm.Precompiled(compiled_rule())], [pre.WhitespaceSplit(), pre.Metaspace()]
    yield "albert", models.Unigram(), [norm.NFKD(), norm.StripAccents()], [pre.Metaspace()]
    yield (
        "unigram-bytes",
        models.Unigram(),
        [],
        [pre.Split(" ", "merged_with_previous"), pre.Split(Regex("[.,]"), "merged_with_next")],
    )
    yield "bert", models.WordPiece(), [norm.BertNormalizer()], [pre.BertPreTokenizer()]
    yield (
        "bert-cased",
        models.WordPiece(max_input_chars_per_word=12),
        [norm.BertNormalizer(lowercase=False)],
        [pre.BertPreTokenizer()],
    )
    yield "words", models.WordLevel(unk_token="<unk>"), [norm.NFD()], [pre.Whitespace()]


def trainer_for(name: str, model: Any) -> Any:
    options = {"vocab_size": SIZE, "show_progress": False, "special_tokens": ["<unk>", "[UNK]", "<s>", "</s>"]}
    if isinstance(model, models.BPE):
        marks = {
            "continuing_subword_prefix": model.continuing_subword_prefix,
            "end_of_word_suffix": model.end_of_word_suffix,
        }
        alphabet = pre.ByteLevel.alphabet() if name in ("gpt2", "llama3") else []
        return trainers.BpeTrainer(
            limit_alphabet=300, initial_alphabet=alphabet, **options, **{k: v for k, v in marks.items() if v}
        )
    if isinstance(model, models.Unigram):
        return trainers.UnigramTrainer(unk_token="<unk>", **options)
    if isinstance(model, models.WordPiece):
        return trainers.WordPieceTrainer(limit_alphabet=300, **options)
    return trainers.WordLevelTrainer(**options)


def add_byte_pieces(path: Path) -> None:
    file = json.loads(path.read_text("utf-8"))
    file["model"]["byte_fallback"], vocab = True, file["model"]["vocab"]
    for piece in (f"<0x{value:02X}>" for value in range(0xF0)):  # Those of emoji are missing.
        if isinstance(vocab, list):
            vocab.append([piece, 0.0])
        else:
            vocab[piece] = len(vocab)
    path.write_text(json.dumps(file))


def train_tokenizers() -> Cases:
    for name, model, normalizers, pre_tokenizers in pipelines():
        tokenizer, path = Tokenizer(model), Path(f"{name}.json")
        tokenizer.normalizer, tokenizer.pre_tokenizer = norm.Sequence(normalizers), pre.Sequence(pre_tokenizers)
        tokenizer.train(["train.txt"], trainer_for(name, model))
        tokenizer.save(str(path))
        if name in ("llama2", "mistral", "unigram-bytes"):
            add_byte_pieces(path)
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.add_special_tokens(
            [AddedToken("<mask>", lstrip=True), AddedToken("<eot>", rstrip=True), "<eot><eot>"]
        )
        tokenizer.add_tokens(
            [AddedToken("ing", single_word=True), AddedToken("Ｋing"), AddedToken("\t\t", normalized=False)]
        )
        tokenizer.save(str(path))
        yield path, from_file(path)


def train_bare_vocabularies() -> Cases:
    for name, tokenizer in (
        ("uncased/vocab.txt", BertWordPieceTokenizer()),
        ("cased/vocab.txt", BertWordPieceTokenizer(lowercase=False)),
        ("bytelevel/vocab.json", ByteLevelBPETokenizer()),
    ):
        path = Path(name)
        path.parent.mkdir()
        tokenizer.train(["train.txt"], vocab_size=2 * SIZE, show_progress=False)
        tokenizer.save_model(str(path.parent))
        yield path, from_tokenizer(tokenizer)


def read_ranks(url: str, expected_hash: str | None = None) -> dict[bytes, int]:
    """Takes the place of tiktoken's download."""
    lines = Path(url.rpartition("/")[2]).read_text().splitlines()
    return {base64.b64decode(token): int(rank) for token, rank in map(str.split, lines)}


def from_encoding(encoding: Any, form: Callable[[str], str] = str) -> Encode:
    return lambda text: encoding.encode(form(text), allowed_special="all")


def rank_files() -> Cases:
    openai_public.load_tiktoken_bpe = read_ranks
    for name in ("r50k_base", "p50k_edit", "cl100k_base", "o200k_harmony"):
        yield name, from_encoding(tiktoken.Encoding(**openai_public.ENCODING_CONSTRUCTORS[name]()))

    tokens = list(read_ranks("o200k_base.tiktoken"))
    spelled = [base64.b64encode(token).decode() for token in tokens]

    def first(n: int, pattern: str, specials: dict[str, int]) -> Any:
        return tiktoken.Encoding(
            "", pat_str=pattern, mergeable_ranks=dict(zip(tokens, range(n), strict=False)), special_tokens=specials
        )

    qwen = first(151643, LLAMA3.replace("{1,3}", ""), {"<|endoftext|>": 151643})
    Path("qwen.tiktoken").write_text("".join(f"{token} {rank}\n" for rank, token in enumerate(spelled[:151643])))
    yield Path("qwen.tiktoken"), from_encoding(qwen, lambda text: unicodedata.normalize("NFC", text))

    config = {"pattern": LLAMA3, "default_vocab_size": 3100, "default_num_special_tokens": 100}
    vocab = [{"rank": rank, "token_bytes": token} for rank, token in enumerate(spelled[:4000])]
    Path("tekken.json").write_text(json.dumps({"config": config, "vocab": vocab}))
    tekken = first(3000, LLAMA3, {})
    yield Path("tekken.json"), lambda text: [rank + 100 for rank in tekken.encode(text)]


def main() -> None:
    os.chdir(sys.argv[1])
    texts = json.loads(Path("texts.json").read_text("utf-8"))
    given = [(path, from_file(Path(path))) for path in sys.argv[2:]]
    cases = given or [*train_sentencepiece(), *train_tokenizers(), *train_bare_vocabularies(), *rank_files()]
    results = {
        str(name.resolve() if isinstance(name, Path) else name): [encode(text) for text in texts]
        for name, encode in cases
    }
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
