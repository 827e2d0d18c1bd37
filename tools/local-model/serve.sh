#!/usr/bin/env bash
# Serves a SmolLM2 model with Ollama on loopback, until it is stopped. It prints "ready" once it can be asked.
set -euo pipefail
usage="usage: serve.sh MODEL REVISION [PORT]"
model="${1:?$usage}" revision="${2:?$usage}" here="$(dirname "$0")" work="$(mktemp -d)"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
command -v ollama >/dev/null || { echo "error: needs ollama: micromamba install -c conda-forge 'ollama=0.24.0=cpu*'" >&2; exit 2; }

python "$here/to_gguf.py" "$model" "$revision" "$work/model.gguf"
cp "$here/Modelfile" "$work"
export HOME="$work" OLLAMA_MODELS="$work/store" OLLAMA_HOST="127.0.0.1:${3:-11434}"
export OLLAMA_NO_CLOUD=1 OLLAMA_FLASH_ATTENTION=0 OLLAMA_KEEP_ALIVE=-1
ollama serve >&2 &
server=$!
until sleep 1 && kill -0 "$server" && ollama list >/dev/null 2>&1; do kill -0 "$server"; done
ollama create "${model#*/}:q4_0" -f "$work/Modelfile" >&2
echo ready
wait "$server"
