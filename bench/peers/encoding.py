"""Encoding with each tokenizer's own library, on one core: encoding.py TASK FOLDER ...

The text is Python's own manual and then its standard library, in pieces of 4,000 characters.
"""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics

import sentencepiece
import tiktoken
from common import report
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer

PIECE, VOCABULARY = 4000, 16_000


def make(folder: Path, assets: str, size: str) -> None:
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = ("".join(topics.values()) + "".join(path.read_text("utf-8") for path in sources))[: int(size)]
    texts = [text[at : at + PIECE] for at in range(0, len(text), PIECE)]
    folder.mkdir(parents=True)
    (folder / "texts.json").write_text(json.dumps(texts))
    for name in "r50k_base.tiktoken", "o200k_base.tiktoken":
        shutil.copyfile(Path(assets, name), folder / name)
    for name, tokenizer in ("bytelevel", ByteLevelBPETokenizer()), ("wordpiece", BertWordPieceTokenizer()):
        tokenizer.train_from_iterator(iter(texts), vocab_size=VOCABULARY, show_progress=False)
        tokenizer.save(str(folder / f"{name}.json"))
    for kind in "bpe", "unigram":
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text.splitlines()),
            model_prefix=str(folder / kind),
            model_type=kind,
            vocab_size=VOCABULARY,
            hard_vocab_limit=False,
            minloglevel=2,
        )


def encoder_of(path: Path) -> Callable[[list[str]], list[list[int]]]:
    if path.suffix == ".model":
        processor = sentencepiece.SentencePieceProcessor(model_file=str(path))
        return lambda texts: processor.encode(texts, num_threads=1)
    if path.suffix == ".json":
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
        tokenizer = Tokenizer.from_file(str(path))
        return lambda texts: [encoded.ids for encoded in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
    openai_public.load_tiktoken_bpe = lambda *_, **__: load_tiktoken_bpe(str(path))  # It would download the ranks.
    encoding = tiktoken.Encoding(**openai_public.ENCODING_CONSTRUCTORS[path.stem]())
    return lambda texts: [encoding.encode_ordinary(text) for text in texts]


def encode(folder: Path, name: str) -> None:
    texts, encoder = json.loads((folder / "texts.json").read_text()), encoder_of(folder / name)
    report(lambda: sum(map(sum, encoder(texts))), repeats=1)


if __name__ == "__main__":
    task, path, *rest = sys.argv[1:]
    globals()[task](Path(path), *rest)
