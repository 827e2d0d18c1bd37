"""Download a SmolLM2 model and write it as one GGUF file, quantized to Q4_0: to_gguf.py MODEL REVISION FILE

Ollama's own import gives this model the wrong pre-tokenizer, and llama.cpp's converter is not in its conda package.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from huggingface_hub import snapshot_download
from safetensors import deserialize


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if (config["model_type"], config["vocab_size"], config["torch_dtype"]) != ("llama", 49152, "bfloat16"):
        sys.exit("error: this is not a SmolLM2 model; use llama.cpp's convert_hf_to_gguf.py")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for source, tensor in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        name = names.get_name(source, try_suffixes=(".weight",))
        data = np.frombuffer(tensor["data"], np.uint8).reshape(*tensor["shape"][:-1], -1)
        if count := heads.get(source.split(".")[-2]):
            # GGML rotates neighbouring rows of a head, where Transformers pairs its two halves.
            data = data.reshape(count, 2, -1, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
        # The norms and the embeddings lose too much in 4 bits.
        kind = Type.F32 if data.ndim == 1 else Type.Q8_0 if name == "token_embd.weight" else Type.Q4_0
        writer.add_tensor(name, gguf.quantize(gguf.dequantize(data, Type.BF16), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    model, revision, file = sys.argv[1:]
    wanted = ["*.json", "merges.txt", "model.safetensors"]
    convert(Path(snapshot_download(model, revision=revision, allow_patterns=wanted)), Path(file))
