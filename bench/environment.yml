# The benchmark's Python peers.
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - pyarrow
  - datasets
  - sentencepiece
  - tokenizers
  - tiktoken
  - datasketch
  - ripgrep
  - safetensors
  - fastapi
  - uvicorn
  - uvloop
  - httptools
  - orjson
