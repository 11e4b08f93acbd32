#!/usr/bin/env bash
# Starts real model servers on loopback with a tiny model, and runs the tests that need them.
#
#   tools/model_servers.sh [llama_cpp] [ollama]      both by default
#
# Needs micromamba and python3. What it fetches is kept in target/servers.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/target/servers
model=$home/smol.gguf
mkdir -p "$home"
[ $# -gt 0 ] || set -- llama_cpp ollama

if [ ! -f "$model" ]; then
  python3 -m venv "$home/venv"
  "$home/venv/bin/pip" install --quiet --disable-pip-version-check gguf huggingface_hub
  # One file at a time, which needs no listing of the repository.
  fetch='import sys, huggingface_hub as hub; hub.hf_hub_download(sys.argv[1], sys.argv[2], local_dir=sys.argv[3])'
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
    "$home/venv/bin/python" -c "$fetch" HuggingFaceTB/SmolLM2-135M-Instruct "$file" "$home/smol"
  done
  "$home/venv/bin/python" tools/make_gguf.py "$home/smol" "$model.part"
  mv "$model.part" "$model"
fi

started=()
trap '[ ${#started[@]} -eq 0 ] || kill "${started[@]}"' EXIT

install() {
  [ -x "$home/$1/bin/$2" ] || micromamba create --quiet --yes --prefix "$home/$1" --channel conda-forge "$3"
}

free_port() {
  python3 -c 'import socket; own = socket.socket(); own.bind(("127.0.0.1", 0)); print(own.getsockname()[1])'
}

await() {
  curl --silent --fail --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors --output /dev/null "$1"
}

for server in "$@"; do
  port=$(free_port)
  address=http://127.0.0.1:$port
  case $server in
  llama_cpp)
    install llama llama-server 'llama.cpp=9222=cpu*'
    "$home/llama/bin/llama-server" --model "$model" --host 127.0.0.1 --port "$port" --ctx-size 4096 --parallel 1 \
      --threads 1 >"$home/llama.log" 2>&1 &
    started+=($!)
    await "$address/health"
    export LLAMA_CPP=$address
    ;;
  ollama)
    install ollama ollama 'ollama=*=cpu*'
    ollama=(env HOME="$home" OLLAMA_HOST="127.0.0.1:$port" OLLAMA_NO_CLOUD=1 "$home/ollama/bin/ollama")
    "${ollama[@]}" serve >"$home/ollama.log" 2>&1 &
    started+=($!)
    await "$address/api/version"
    printf 'FROM %s\nPARAMETER num_thread 1\n' "$model" >"$home/Modelfile"
    "${ollama[@]}" create smol --file "$home/Modelfile" >/dev/null 2>&1
    export OLLAMA=$address
    ;;
  *)
    echo "there is no server '$server'. Name llama_cpp or ollama" >&2
    exit 2
    ;;
  esac
  cargo test --locked --all-features --test suite "real_servers::$server" -- --ignored --test-threads 1
done
