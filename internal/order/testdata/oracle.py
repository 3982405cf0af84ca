"""Each trainer's order, done the slow way on whole lists of tokens, with numpy's generators.

Reads {"Samples", "Streams", "Runs"} on stdin. Writes, for each run, its steps as lists of [micro, rank, tokens].
"""

import itertools
import json
import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

Settings = dict[str, Any]
Items = list[Any]

given = json.load(sys.stdin)
SAMPLES, STREAMS = given["Samples"], given["Streams"]


def twister(seed: int) -> Iterator[int]:
    """Yields MT19937's 32-bit draws, from Python's generator in the state that numpy seeds."""
    generator = random.Random()
    generator.setstate((3, (*map(int, np.random.RandomState(seed).get_state(legacy=False)["state"]["key"]), 624), None))
    while True:
        yield generator.getrandbits(32)


def randperm(n: int, seed: int) -> list[int]:
    draws, items = twister(seed), list(range(n))
    for i in range(n - 1):
        j = i + next(draws) % (n - i)
        items[i], items[j] = items[j], items[i]
    return items


def chunks(items: Items, n: int) -> Items:
    return [items[i : i + n] for i in range(0, len(items), n)]


def dealt(rows: Items, micro: int, ranks: int) -> Items:
    return [[j // (micro * ranks), j // micro % ranks, row] for j, row in enumerate(rows)]


def packed(sequences: Items, wanted: int, length: int, seed: int, may_separate: bool) -> Items:
    held, epochs = sum(map(len, sequences)), 1
    while wanted and epochs * held < wanted * length + 1:
        epochs += 1
    early = ((epochs - 1) * held - 1) // length
    separate = may_separate and epochs > 1 and wanted - early < int(0.8 * ((held - 1) // length))
    generator = np.random.RandomState(seed)

    def shuffled(items: Sequence[int]) -> Items:
        array = np.array(items, dtype=np.int64)
        generator.shuffle(array)
        return list(map(int, array))

    numbers = list(range(len(sequences)))
    order = shuffled(numbers * (epochs - 1)) + shuffled(numbers) if separate else shuffled(numbers * epochs)
    tokens = [token for number in order for token in sequences[number]]
    count = (len(tokens) - 1) // length
    items = shuffled(range(early)) + shuffled(range(early, count)) if separate else shuffled(range(count))
    return [tokens[k * length : k * length + length + 1] for k in items]


def normalized(weights: Items) -> Items:
    array = np.array(weights, dtype=np.float64)
    return list(map(float, array / np.sum(array)))


def blended(members: Items, weights: Items, size: int) -> Items:
    taken, rows = [0] * len(members), []
    for i in range(size):
        d = int(np.argmax([w * max(i, 1) - t for w, t in zip(weights, taken, strict=True)]))
        rows.append(members[d][taken[d] if taken[d] < len(members[d]) else taken[d] % (len(members[d]) - 1)])
        taken[d] += 1
    return rows


def batch_sizes(s: Settings, total: int) -> Items:
    size = s["global_batch_size"]
    sizes: Items = []
    if "step_batch_size_schedule" in s:
        pairs = [tuple(map(int, pair.split(":"))) for pair in s["step_batch_size_schedule"].split()]
        while sum(sizes) < total:
            sizes.append([b for tokens, b in pairs if tokens // s["seq_length"] <= sum(sizes)][-1])
        return sizes
    if "rampup_batch_size" in s:
        start, step, span = s["rampup_batch_size"]
        while sum(sizes) <= min(span, total):
            sizes.append(start + step * int(sum(sizes) / (span / ((size - start) // step))))
    return sizes + [size] * (max(total - sum(sizes), 0) // size)


def megatron(s: Settings) -> Items:
    total = s.get("train_samples") or s["train_iters"] * s["global_batch_size"]
    micro, ranks, words = s["micro_batch_size"], s["data_parallel_size"], s["data_path"]
    shares = normalized([float(x) for x in s.get("split", "969,30,1").split(",")])

    def member(name: str, wanted: int) -> Items:
        counts = [round(share * len(SAMPLES[name])) for share in shares]
        end = len(SAMPLES[name]) - sum(counts[1:]) if s.get("version") == "2.6" else counts[0]
        return packed(SAMPLES[name][:end], wanted, s["seq_length"], s["seed"], True)

    if len(words) == 1:
        rows = member(words[0], total)
    elif isinstance(words[0], str):
        members = [member(name, 0) for name in words]
        rows = blended(members, normalized(list(map(len, members))), min(total, sum(map(len, members))))
    else:
        weights = normalized(words[::2])
        sizes = [math.ceil(total * w * (1.005 if "version" in s else 1)) for w in weights]
        asked = sizes if "version" in s else [math.ceil(n * 1.005) for n in sizes]
        if s.get("renormalize_blend_weights"):
            weights = [n / sum(sizes) for n in sizes]
        rows = blended(list(map(member, words[1::2], asked)), normalized(weights), sum(sizes))
    if s.get("dataloader_type") == "cyclic":
        part = len(rows) // (micro * ranks) * micro
        turns = (turn for seed in range(50) for turn in chunks(randperm(part, seed), micro))
        rows = [rows[rank * part + i] for turn in turns for rank in range(ranks) for i in turn]
    steps: Items = []
    for size in batch_sizes(s, total):
        if len(rows) < size:
            break
        steps, rows = [*steps, dealt(rows[:size], micro, ranks)], rows[size:]
    return steps


def neox(s: Settings) -> Items:
    micro, ranks, accumulation = (
        s["train_micro_batch_size_per_gpu"],
        s["data_parallel_size"],
        s.get("gradient_accumulation_steps", 1),
    )
    size = micro * ranks * accumulation
    total = s.get("train_iters", 0) * size
    if "data_path" in s:
        sequences, shares = SAMPLES[s["data_path"]], [float(x) for x in s["split"].split("/")]
        counts = [round(x / sum(shares) * len(sequences)) for x in shares]
        rows = packed(
            sequences[: counts[0] - (sum(counts) - len(sequences))], total, s["seq_length"], s["seed"], False
        )[:-1]
    else:
        weights = s.get("train_data_weights", [1.0] * len(s["train_data_paths"]))
        weights = [w / math.fsum(weights) for w in weights]
        members = [
            packed(SAMPLES[name], math.ceil(total * w * 1.005), s["seq_length"], s["seed"], False)
            for name, w in zip(s["train_data_paths"], weights, strict=True)
        ]
        rows = blended(members, normalized(weights), sum(len(m) - 1 for m in members))
    rounds = len(rows) // (micro * ranks)
    endless = itertools.cycle(rows[: rounds * micro * ranks])
    count = s.get("train_iters") or rounds * s["train_epochs"] // accumulation
    return [dealt(list(itertools.islice(endless, size)), micro, ranks) for _ in range(count)]


def pythia(s: Settings) -> Items:
    size = s["train_batch_size"]
    return [dealt(rows, size, 1) for rows in chunks(SAMPLES[s["data_path"]], size)[: s["train_iters"]]]


def trainer(s: Settings) -> Items:
    rows = [
        row[: s.get("max_length")]
        for row in SAMPLES[s["train_dataset"].removesuffix(".idx")]
        if row or "max_length" not in s
    ]
    micro, ranks, epochs = s["per_device_train_batch_size"], s["world_size"], []
    for epoch in range(40):
        order = randperm(len(rows), s["data_seed" if "data_seed" in s else "seed"] + epoch)
        while s.get("dataloader_drop_last") and len(order) % (micro * ranks):
            order.pop()
        if ranks > 1:
            order += (order * 100)[: -len(order) % (micro * ranks)]
        epochs.append(
            [
                dealt([rows[i] for i in step], micro, ranks)
                for step in chunks(order, micro * ranks * s.get("gradient_accumulation_steps", 1))
            ]
        )
    return list(itertools.chain(*epochs))[
        : s.get("max_steps") or math.ceil(s.get("num_train_epochs", 3) * len(epochs[0]))
    ]


def nanogpt(s: Settings) -> Items:
    width, block, per_rank = s["n_embd"], s["block_size"], []
    linear = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)] * s["n_layer"]
    embeddings, head = [s["meta_vocab_size"] * width, block * width], s["meta_vocab_size"] * width
    uniform = [a * b + b * s.get("bias", False) for a, b in linear] + [head]
    normal = embeddings * 2 + [a * b for a, b in linear] + [head] + [a * b for a, b in linear[1::2]]
    for rank in range(s["world_size"]):
        draws = twister(1337 + rank)
        for _ in range(sum(uniform) + sum(n + 16 * bool(n % 16) for n in normal)):
            next(draws)

        def batch(name: str, draws: Iterator[int] = draws) -> Items:
            tokens = STREAMS[f"text/{name}.bin"]
            return [
                tokens[i : i + block + 1] for i in [next(draws) % (len(tokens) - block) for _ in range(s["batch_size"])]
            ]

        rows = batch("train")
        steps: Items = []
        for step in range(s["max_iters"] + 1):
            if rank == 0 and step % s["eval_interval"] == 0:
                for name in ["train"] * s["eval_iters"] + ["val"] * s["eval_iters"]:
                    batch(name)
            steps.append([])
            for micro in range(s["gradient_accumulation_steps"] // s["world_size"]):
                steps[-1] += [[micro, rank, row] for row in rows]
                rows = batch("train")
        per_rank.append(steps)
    return [sorted(itertools.chain(*step), key=lambda row: row[:2]) for step in zip(*per_rank, strict=True)]


def llmc(s: Settings, python: bool = False) -> Items:
    length, ranks = s["T"], s["num_processes"]
    span = s["B"] * length

    def batches(rank: int) -> Iterator[Items]:
        draws, names = twister(42 + rank), sorted(name for name in STREAMS if name.startswith("shard"))

        def shuffled(items: Items) -> Items:
            for i in range(len(items) - 1, 0, -1) if s.get("should_shuffle", not python) else []:
                j = next(draws) % (i + 1)
                items[i], items[j] = items[j], items[i]
            return items

        while True:
            for tokens in [STREAMS[name] for name in shuffled(names)]:
                starts = list(range(rank * span, len(tokens), span * ranks))
                if python:
                    starts = starts[:1] + [at for at in starts[1:] if at + span * ranks + 1 <= len(tokens)]
                for at in starts if python else shuffled(starts[: (len(tokens) - 1) // (span * ranks)]):
                    yield [tokens[i : i + length + 1] for i in range(at, at + span, length)]

    loaders, micros = [batches(rank) for rank in range(ranks)], range(s["total_batch_size"] // (span * ranks))
    return [
        [[micro, rank, row] for micro in micros for rank in range(ranks) for row in next(loaders[rank])]
        for _ in range(s["steps"])
    ]


def olmo(s: Settings, core: bool = False) -> Items:
    length = s["sequence_length" if core else "max_sequence_length"]
    size = s["global_batch_size"] // length if core else s["global_train_batch_size"]
    ranks, unit = s["dp_world_size" if core else "world_size"], s.get("max_target_sequence_length") or length
    units, steps = [chunks(u, length) for name in s["paths"] for u in chunks(STREAMS[name], unit) if len(u) == unit], []
    for epoch in range(core, core + s["epochs"]):
        order = np.arange(len(units), dtype=np.uint32)
        np.random.Generator(np.random.PCG64(s["seed"] + epoch)).shuffle(order)
        rows = [row for i in order for row in units[i]]
        rows = rows[: len(rows) // size * size] if core or s["drop_last"] else rows + rows[: -len(rows) % ranks]
        micro = s.get("device_train_microbatch_size", size)
        steps += [[[j // ranks // micro, j % ranks, row] for j, row in enumerate(step)] for step in chunks(rows, size)]
    return steps


TRAINERS: dict[str, Callable[[Settings], Items]] = {
    "megatron": megatron,
    "gpt-neox": neox,
    "pythia": pythia,
    "hf-trainer": trainer,
    "trl-sft": trainer,
    "nanogpt": nanogpt,
    "llm.c": llmc,
    "llm.c-python": lambda s: llmc(s, python=True),
    "olmo": olmo,
    "olmo-core": lambda s: olmo(s, core=True),
}
json.dump([TRAINERS[run["Trainer"]](run["Table"]) for run in given["Runs"]], sys.stdout)
