#!/usr/bin/env python3
"""Converts a downloaded SmolLM2 model to the one file that llama.cpp and Ollama load.

    make_gguf.py MODEL_FOLDER OUTPUT

It needs the gguf package, and no torch.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Json = dict[str, Any]


def read_json(folder: Path, name: str) -> Json:
    fields: Json = json.loads((folder / name).read_text(encoding="utf-8"))
    return fields


def tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """A safetensors file is a length, that much JSON, and then the numbers. A bfloat16 is the top half of a float32."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<Q", data)
    for name, entry in json.loads(data[8 : 8 + length]).items():
        if "data_offsets" in entry:
            first, last = entry["data_offsets"]
            halves = np.frombuffer(data, dtype="<u2", count=(last - first) // 2, offset=8 + length + first)
            yield name, np.left_shift(halves.astype(np.uint32), 16).view(np.float32).reshape(entry["shape"])


def paired_for_rotation(weights: Any, heads: int) -> Any:  # noqa: ANN401
    """The download keeps each head's two rotary halves apart, and llama.cpp wants their rows by turns."""
    size = len(weights) // heads
    order = [head * size + row + half for head in range(heads) for row in range(size // 2) for half in (0, size // 2)]
    return weights[order]


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer = read_json(folder, "tokenizer.json")
    by_number = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    special = {token["id"] for token in tokenizer["added_tokens"]}
    numbers = range(len(by_number))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_number[number] for number in numbers])
    writer.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in numbers])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(folder, "tokenizer_config.json")["chat_template"])


def convert(folder: Path, output: Path) -> None:
    config, writer = read_json(folder, "config.json"), gguf.GGUFWriter(output, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    describe_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(folder / "model.safetensors"):
        part = name.split(".")[-2]
        ordered = paired_for_rotation(weights, heads[part]) if part in heads else weights
        kind = gguf.GGMLQuantizationType.Q8_0 if ordered.ndim == 2 else gguf.GGMLQuantizationType.F32
        known = names.get_name(name, try_suffixes=[".weight"])
        if known is None:
            raise SystemExit(f"{name} is not a tensor of a Llama model")
        writer.add_tensor(known, gguf.quantize(ordered, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
