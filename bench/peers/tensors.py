"""Reductions and a matrix-vector product in numpy, on arrays already in memory."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from common import Array, report
from safetensors.numpy import load_file

OTHER_OPS: dict[str, Callable[[Array], Any]] = {
    "norm": np.linalg.norm,
    "nan_count": lambda values: np.count_nonzero(np.isnan(values)),
    "inf_count": lambda values: np.count_nonzero(np.isinf(values)),
}


def reduce(path: str, ops: str) -> None:
    values = np.load(path)
    calls = [OTHER_OPS.get(op) or getattr(np, op) for op in ops.split(",")]
    report(lambda: sum(float(call(values)) for call in calls))


def product(path: str) -> None:
    (table,) = load_file(path).values()
    report(lambda: (table @ table[7])[0], repeats=15)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
