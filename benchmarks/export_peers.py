"""Convert the hub's weights to the forms that the peers load. Needs the `bench` extra."""

import json
import shutil
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import torch
from ctranslate2.converters import TransformersConverter
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoTokenizer, ParakeetForTDT

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
WHISPERS = {"small": "openai/whisper-small", "turbo": "openai/whisper-large-v3-turbo"}


class Encoder(torch.nn.Module):
    """Parakeet's encoder behind the inputs and outputs that onnx-asr expects."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, features, length):
        mask = torch.arange(features.shape[2])[None] < length[:, None]
        encoded = self.model.get_audio_features(features.transpose(1, 2), mask)
        return encoded.pooler_output.transpose(1, 2), encoded.attention_mask.sum(-1).long()


class DecoderJoint(Encoder):
    def forward(self, encoded, targets, target_length, hidden, cell):
        decoder = self.model.decoder
        output, (hidden, cell) = decoder.lstm(decoder.embedding(targets), (hidden, cell))
        joined = encoded.transpose(1, 2) + decoder.decoder_projector(output)
        return self.model.joint.head(joined.relu()), target_length + 1, hidden, cell


def export_parakeet(folder):
    """The stock export, with `quantize_dynamic` on every MatMul, per channel."""
    model = ParakeetForTDT.from_pretrained(PARAKEET, attn_implementation="eager").eval()
    state = torch.zeros(2, 1, 640)
    step = (torch.zeros(1, 640, 1), torch.zeros(1, 1).int(), torch.ones(1).int(), state, state)
    graphs = {
        "encoder": (
            Encoder(model),
            (torch.randn(1, 128, 400), torch.tensor([390])),
            ["audio_signal", "length"],
            ["outputs", "encoded_lengths"],
            {"audio_signal": {0: "batch", 2: "time"}, "length": {0: "batch"}},
            ["MatMul"],
        ),
        "decoder_joint": (
            DecoderJoint(model),
            step,
            ["encoder_outputs", "targets", "target_length", "input_states_1", "input_states_2"],
            ["outputs", "prednet_lengths", "output_states_1", "output_states_2"],
            {},
            ["MatMul", "LSTM"],
        ),
    }
    for name, (module, example, inputs, outputs, axes, quantised) in graphs.items():
        with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
            exported = f"{scratch}/model.onnx"
            torch.onnx.export(
                module.eval(),
                example,
                exported,
                input_names=inputs,
                output_names=outputs,
                dynamic_axes=axes,
                dynamo=False,
            )
            quantize_dynamic(
                exported,
                folder / f"{name}-model.int8.onnx",
                op_types_to_quantize=quantised,
                per_channel=True,
                weight_type=QuantType.QInt8,
            )
    tokens = AutoTokenizer.from_pretrained(PARAKEET).convert_ids_to_tokens(range(8192))
    lines = [f"{token} {number}\n" for number, token in enumerate([*tokens, "<blk>"])]
    (folder / "vocab.txt").write_text("".join(lines), encoding="utf-8")
    config = {"model_type": "nemo-conformer-tdt", "features_size": 128, "subsampling_factor": 8}
    (folder / "config.json").write_text(json.dumps(config))


def export_whisper(repository, folder):
    TransformersConverter(repository).convert(folder, quantization="int8", force=True)
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copy(hf_hub_download(repository, name), folder)


def fetch_silero(folder):
    """The stock detector, from its makers' package."""
    folder.mkdir(exist_ok=True)
    shutil.copy(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx"), folder)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    (root / "parakeet").mkdir(parents=True, exist_ok=True)
    fetch_silero(root / "silero")
    export_parakeet(root / "parakeet")
    for size, repository in WHISPERS.items():
        export_whisper(repository, root / f"whisper-{size}")
