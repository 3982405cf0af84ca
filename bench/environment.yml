# The benchmark's Python peers.
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - pyarrow
  - datasets
  - sentencepiece
  - safetensors
  - fastapi
  - uvicorn
  - uvloop
  - httptools
  - orjson
