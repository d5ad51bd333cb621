"""Every model that Earmark uses, and how a user chooses others."""

from dataclasses import dataclass

from earmark.models.runtime import setting


@dataclass(frozen=True)
class Family:
    """An architecture. The `build` of its `module`, by default `graphs/NAME`, writes its graphs."""

    name: str
    # Raise this when the graphs change, so that cached ones are built again.
    recipe: int
    model_types: tuple[str, ...]
    files: tuple[str, ...]
    # Only speech models go to a GPU or into half precision.
    is_speech: bool = False
    module: str | None = None


@dataclass(frozen=True)
class Model:
    job: str
    purpose: str
    family: Family
    default: str
    licence: str
    # The module whose `RECOGNISER` transcribes with it.
    recogniser: str | None = None

    @property
    def variable(self) -> str:
        return f"EARMARK_{self.job.upper()}_MODEL"

    @property
    def adapter_variable(self) -> str:
        return f"EARMARK_{self.job.upper()}_ADAPTER"

    @property
    def source(self) -> str:
        """A hub id or a folder."""
        return setting(self.variable) or self.default


@dataclass(frozen=True)
class Shipped:
    """A model in the package's `data` folder. Its `variable` names a file to use in its place."""

    file: str
    variable: str = ""


_TOKENIZER = ("tokenizer.json", "vocab.json", "merges.txt", "vocab.txt", "tokenizer_config.json")
_TEXT_ENCODERS = ("bert", "roberta", "xlm-roberta")

PARAKEET = Model(
    "parakeet",
    "speech in 25 languages",
    Family("parakeet", 1, ("parakeet_tdt",), ("tokenizer.json",), is_speech=True),
    "nvidia/parakeet-tdt-0.6b-v3",
    "CC BY 4.0",
    "earmark.recognition.recognisers.parakeet",
)
_WHISPER = Family(
    "whisper", 1, ("whisper",), ("tokenizer.json", "generation_config.json"), is_speech=True
)
WHISPER = Model(
    "whisper",
    "speech in other languages",
    _WHISPER,
    "openai/whisper-large-v3-turbo",
    "MIT",
    "earmark.recognition.recognisers.whisper",
)
TRANSLATOR = Model(
    "translator", "speech to English", _WHISPER, "openai/whisper-small", "Apache-2.0"
)
IDENTIFIER = Model(
    "identifier", "tells languages apart", _WHISPER, "openai/whisper-base", "Apache-2.0"
)
ENCODER_FEATURES = Model(
    "ears",
    "speech in taught languages",
    Family("ears", 1, ("whisper",), (), True, "earmark.models.graphs.encoder_features"),
    TRANSLATOR.default,
    "Apache-2.0",
    "earmark.recognition.recognisers.taught",
)
READER = Model(
    "reader",
    "answers in English",
    Family("reader", 2, _TEXT_ENCODERS, _TOKENIZER),
    "deepset/roberta-base-squad2",
    "CC BY 4.0",
)
VECTORS = Model(
    "vectors",
    "search by meaning",
    Family("vectors", 1, _TEXT_ENCODERS, _TOKENIZER),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "Apache-2.0",
)
_CROSS_ENCODER = Family("ranker", 1, _TEXT_ENCODERS, _TOKENIZER)
RERANKER = Model(
    "reranker",
    "orders English passages",
    _CROSS_ENCODER,
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "Apache-2.0",
)
RANKER = Model(
    "ranker",
    "answers in other languages",
    _CROSS_ENCODER,
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "Apache-2.0",
)
_TAGGER = Family("tagger", 1, _TEXT_ENCODERS, _TOKENIZER)
TAGGER = Model("tagger", "finds names in text", _TAGGER, VECTORS.default, "Apache-2.0")
TAGGER_TEACHER = Model(
    "teacher", "labels names for training", _TAGGER, "dslim/bert-base-NER", "MIT"
)
INCIDENTS = Model(
    "incidents",
    "finds incidents and their places",
    Family("incidents", 1, _TEXT_ENCODERS, _TOKENIZER),
    VECTORS.default,
    "Apache-2.0",
)
# Speech goes to the first recogniser here that knows its language.
MODELS = (
    *(PARAKEET, ENCODER_FEATURES, WHISPER, TRANSLATOR, IDENTIFIER),
    *(READER, VECTORS, RERANKER, RANKER, TAGGER, INCIDENTS),
)

VAD = Shipped("silero_vad.onnx")
VOICE_FEATURES, VOICE_ENCODER = Shipped("voice_features.onnx"), Shipped("voice_encoder.onnx")
CLEANER = Shipped("cleaner.onnx", "EARMARK_CLEANER")
QUESTION_WORDING = Shipped("questions.safetensors", "EARMARK_QUESTION_WORDING")
