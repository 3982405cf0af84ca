"""The tuned peer: FastAPI on uvloop and httptools, over numpy views of a mapped LALT file."""

import gc
import gzip
import socket
import sys
from typing import Any

import numpy as np
import orjson
import uvicorn
from common import lalt_starts, mapped
from fastapi import FastAPI, Request, Response

words = mapped(sys.argv[1], "<i4")
starts: list[int] = lalt_starts(words).tolist()
lengths: list[int] = words[np.array(starts) - 1].tolist()
app = FastAPI(openapi_url=None)


def sample(index: int, max_len: int) -> dict[str, Any]:
    start, length = starts[index], lengths[index]
    tokens = words[start : start + min(length, max_len)]
    return {"index": index, "length": length, "start": 0, "truncated": length > max_len, "tokens": tokens}


def encode(value: dict[str, Any]) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


@app.get("/api/v1/datasets/long/samples/{index}")
async def get_sample(request: Request) -> Response:
    # Reading parameters by hand skips FastAPI's validation, which is slow.
    index, max_len = int(request.path_params["index"]), int(request.query_params["max_len"])
    return Response(encode(sample(index, max_len)), media_type="application/json")


@app.get("/api/v1/datasets/long/batch")
async def get_batch(request: Request) -> Response:
    seed, size, max_len = (int(request.query_params[name]) for name in ("seed", "size", "max_len"))
    indices = np.random.default_rng(seed).integers(len(starts), size=size).tolist()
    body = encode({"seed": seed, "step": 0, "epoch": 0, "samples": [sample(i, max_len) for i in indices]})
    if "gzip" in request.headers.get("accept-encoding", ""):
        # Here and not as middleware, which would slow the other requests.
        return Response(gzip.compress(body, 1), media_type="application/json", headers={"Content-Encoding": "gzip"})
    return Response(body, media_type="application/json")


if __name__ == "__main__":
    gc.freeze()  # or each full collection would walk the index
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(
        app, loop="uvloop", http="httptools", access_log=False, log_level="error", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])
