# /// script
# requires-python = ">=3.11"
# dependencies = ["gguf>=0.19,<0.20", "huggingface-hub", "ml-dtypes", "numpy", "safetensors"]
# ///
"""Download a SmolLM2 model and write it as 8-bit GGUF, without PyTorch."""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches NumPy the weights' type, bfloat16
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

Q8 = gguf.GGMLQuantizationType.Q8_0

Json = dict[str, Any]


def download_json(repository: str, name: str) -> Json:
    return json.loads(Path(hf_hub_download(repository, name)).read_bytes())


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def interleave_halves(weights: np.ndarray, heads: int) -> np.ndarray:
    """llama.cpp rotates neighbouring rows of a head, where Transformers rotates its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, config: Json, path: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(path, framework="numpy") as tensors:
        for key in tensors.offset_keys():
            weights = tensors.get_tensor(key).astype(np.float32)
            if "q_proj" in key:
                weights = interleave_halves(weights, config["num_attention_heads"])
            elif "k_proj" in key:
                weights = interleave_halves(weights, config["num_key_value_heads"])
            name = names.get_name(key, try_suffixes=(".weight",))
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, Q8), raw_dtype=Q8)


def convert(repository: str, output: Path) -> None:
    config = download_json(repository, "config.json")
    output.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(repository)
    writer.add_chat_template(download_json(repository, "tokenizer_config.json")["chat_template"])
    add_architecture(writer, config)
    add_tokenizer(writer, config, download_json(repository, "tokenizer.json"))
    add_weights(writer, config, hf_hub_download(repository, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="its name on Hugging Face")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    convert(args.repository, args.output)
