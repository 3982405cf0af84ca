# shellcheck shell=bash
# Sourced by .ci/run: puts what the checks need on PATH, installing what is missing.
# Go, a C compiler for the race detector, and Node.js must be there already.

conda_packages=(
  python=3.12 ruff=0.16 mypy=1.20 seaweedfs=4.18
  numpy pyarrow datasets tokenizers tiktoken sentencepiece requests # the tests' oracles
  firefox geckodriver
  fastapi orjson uvicorn # for mypy
)

has() { command -v "$1" >/dev/null; }

# A subshell, so that the trap ends with it.
apt_install() (
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy" # 101: start no service
    chmod +x "$policy"
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
)

install_debian_packages() {
  local missing=()
  has chromium || missing+=(chromium)
  PATH=$PATH:/usr/sbin
  has nginx || missing+=(nginx)
  has promtool || missing+=(prometheus)
  [[ $(fc-list :lang=zh 2>/dev/null) ]] || missing+=(fontconfig fonts-noto-cjk)
  ((${#missing[@]})) || return 0
  if ((EUID == 0)) && has apt-get; then
    apt_install "${missing[@]}"
  else
    echo "Not installed, so the checks that need them may skip or fail: ${missing[*]}" >&2
  fi
}

# The environment's name follows the package list, so a changed list gets a new one.
install_conda_packages() {
  local key prefix
  key=$(git hash-object --stdin <<<"${conda_packages[*]}")
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/laltweb-ci/${key:0:12}
  if [[ ! -e $prefix/complete ]]; then
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${conda_packages[@]}"
    touch "$prefix/complete"
  fi
  PATH=$prefix/bin:$PATH
  export LALTWEB_PYTHON=$prefix/bin/python
}

install_tools() {
  install_debian_packages
  if has micromamba; then install_conda_packages; fi
  local tool
  for tool in go npm promtool ruff mypy weed; do
    if ! has "$tool"; then
      echo "$tool is not on PATH. With micromamba there, this script installs ruff, mypy and weed itself." >&2
      return 1
    fi
  done
  npm --prefix web ci --no-audit --no-fund --loglevel=error
}
