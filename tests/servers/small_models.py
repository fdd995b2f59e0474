"""Get a SmolLM or Granite model from the model hub, convert it to GGUF, and serve it on a loopback port.

    python tests/servers/small_models.py 3B --port 8080
    python tests/servers/small_models.py 3B --convert-only

Needs the `local` extra and the `gguf` package. Converted files are kept in ~/.cache/ftest/models.
"""

import argparse
import contextlib
import json
import os
import re
import signal
import sys
import time
import urllib.request
from pathlib import Path
from typing import NamedTuple


class Model(NamedTuple):
    publisher: str
    name: str
    architecture: str = "llama"
    pre_tokenizer: str = "smollm"
    precision: str = "Q8_0"  # of the layers; the embeddings always keep 8 bits


SIZES = {
    **{size: Model("HuggingFaceTB", f"SmolLM2-{size}-Instruct") for size in ("135M", "360M", "1.7B")},
    "3B": Model("HuggingFaceTB", "SmolLM3-3B", "smollm3", "smaug-bpe", "Q4_0"),
    "8B": Model("ibm-granite", "granite-3.3-8b-instruct", "granite", "refact", "Q4_0"),
}
MODELS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ftest" / "models"
SLOT_TOKENS = 6144


def gguf_path(size):
    """The model as a GGUF file, downloaded and converted on first use."""
    model = SIZES[size]
    target = MODELS / f"{model.name}-{model.precision.lower()}.gguf"
    if not target.exists():
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import snapshot_download

        wanted = ["config.json", "model*.safetensors", "tokenizer*.json", "chat_template.jinja"]
        source = Path(snapshot_download(f"{model.publisher}/{model.name}", allow_patterns=wanted))
        print(f"converting {model.name} to GGUF", file=sys.stderr)
        MODELS.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_suffix(f".{os.getpid()}.part")
        convert(model, source, unfinished)
        unfinished.replace(target)
    return target


def convert(model, source, target):
    import gguf

    config = json.loads((source / "config.json").read_text("utf-8"))
    writer = gguf.GGUFWriter(target, model.architecture)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{model.precision}"])
    describe_network(writer, config)
    writer.add_tokenizer_pre(model.pre_tokenizer)
    describe_tokenizer(writer, source, config)
    writer.add_chat_template(chat_template(source))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    files = sorted(source.glob("model*.safetensors"))
    for name, weights in (tensor for file in files for tensor in tensors(file)):
        if count := heads.get(name.split(".")[-2]):
            # The hub keeps a head's rotary pairs in two halves; llama.cpp wants them side by side.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            kind = gguf.GGMLQuantizationType[model.precision if renamed.startswith("blk.") else "Q8_0"]
            writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def describe_tokenizer(writer, source, config):
    import gguf

    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    merges = tokenizer["model"]["merges"]
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = {
        text: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for text, token in added.items()
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(text, gguf.TokenType.NORMAL) for text in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def chat_template(source):
    own_file = source / "chat_template.jinja"
    if not own_file.exists():
        return json.loads((source / "tokenizer_config.json").read_text("utf-8"))["chat_template"]
    # SmolLM3's tells the model the clock's date. That contradicts a fixture's `today`, and would give
    # other replies tomorrow.
    return re.sub(r".*(strftime_now|Today Date).*\n", "", own_file.read_text("utf-8"))


def tensors(path):
    """A safetensors file's bfloat16 tensors as float32. NumPy has no bfloat16: it is a float32's top half."""
    import numpy

    raw = numpy.memmap(path, mode="r")
    body = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    header = json.loads(raw[8:body].tobytes())
    header.pop("__metadata__", None)
    for name, layout in header.items():
        if layout["dtype"] != "BF16":
            raise SystemExit(f"{path}: {name} is {layout['dtype']}, not BF16")
        start, end = (body + offset for offset in layout["data_offsets"])
        halves = numpy.asarray(raw[start:end]).view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(layout["shape"])


def wait_until_loaded(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        with contextlib.suppress(OSError), direct.open(f"{address}/health"):
            return
        time.sleep(0.25)
    raise SystemExit("the model did not load in five minutes")


def serve(size, port, slots):
    # Threads that spin while they wait slow to a crawl beside any other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(gguf_path(size))
    params.model_alias = {SIZES[size].name}
    params.hostnames, params.port = ["127.0.0.1"], port
    params.n_parallel, params.n_ctx = slots, slots * SLOT_TOKENS
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = os.cpu_count()
    params.verbosity = 1
    server = xllamacpp.Server(params)
    wait_until_loaded(server.listening_address)
    print(f"READY -url {server.listening_address}/v1 -model {SIZES[size].name}", flush=True)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: os._exit(0))
    while True:
        signal.pause()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--slots", type=int, default=1, help="requests served at once")
    parser.add_argument("--convert-only", action="store_true", help="print the GGUF file's path and leave")
    options = parser.parse_args()
    if options.convert_only:
        print(gguf_path(options.size))
    else:
        serve(options.size, options.port, options.slots)
