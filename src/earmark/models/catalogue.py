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


WEIGHTS = "model.safetensors"
_TOKENIZER = ("tokenizer.json", "vocab.json", "merges.txt", "vocab.txt", "tokenizer_config.json")
_TEXT_ENCODERS = ("bert", "roberta", "xlm-roberta")

PARAKEET = Model(
    "parakeet",
    "speech in 25 languages",
    Family("parakeet", 4, ("parakeet_tdt",), ("tokenizer.json",), is_speech=True),
    "nvidia/parakeet-tdt-0.6b-v3",
    "CC BY 4.0",
    "earmark.recognition.recognisers.parakeet",
)
_WHISPER = Family(
    "whisper", 2, ("whisper",), ("tokenizer.json", "generation_config.json"), is_speech=True
)
WHISPER_SMALL = "openai/whisper-small"
WHISPER = Model(
    "whisper",
    "speech in other languages",
    _WHISPER,
    "openai/whisper-large-v3-turbo",
    "MIT",
    "earmark.recognition.recognisers.whisper",
)
TRANSLATOR = Model(
    "translator", "speech to English", _WHISPER, "openai/whisper-medium", "Apache-2.0"
)
IDENTIFIER = Model(
    "identifier", "tells languages apart", _WHISPER, "openai/whisper-base", "Apache-2.0"
)
ENCODER_FEATURES = Model(
    "ears",
    "relevance from sound, and languages taught before 0.5",
    Family("ears", 1, ("whisper",), (), True, "earmark.models.graphs.encoder_features"),
    WHISPER_SMALL,
    "Apache-2.0",
    "earmark.recognition.recognisers.taught_on_whisper",
)
W2V_BERT = Model(
    "encoder",
    "speech in taught languages",
    Family("w2v_bert", 1, ("wav2vec2-bert",), (), is_speech=True),
    "facebook/w2v-bert-2.0",
    "MIT",
    "earmark.recognition.recognisers.taught",
)
READER = Model(
    "reader",
    "answers in English",
    Family("reader", 3, _TEXT_ENCODERS, _TOKENIZER),
    "deepset/roberta-base-squad2",
    "CC BY 4.0",
)
VECTORS = Model(
    "vectors",
    "search by meaning",
    Family("vectors", 2, _TEXT_ENCODERS, _TOKENIZER),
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
POINTER = Model(
    "pointer",
    "short answers in other languages",
    Family("pointer", 1, _TEXT_ENCODERS, _TOKENIZER, module="earmark.models.graphs.reader"),
    RANKER.default,
    "Apache-2.0",
)
_TAGGER = Family("tagger", 2, _TEXT_ENCODERS, _TOKENIZER)
TAGGER = Model("tagger", "finds names in text", _TAGGER, VECTORS.default, "Apache-2.0")
TAGGER_TEACHER = Model(
    "teacher", "labels names for training", _TAGGER, "dslim/bert-base-NER", "MIT"
)
INCIDENTS = Model(
    "incidents",
    "finds incidents and their places",
    Family("incidents", 3, _TEXT_ENCODERS, _TOKENIZER),
    VECTORS.default,
    "Apache-2.0",
)
# Speech goes to the first recogniser here that knows its language.
MODELS = (
    *(PARAKEET, W2V_BERT, ENCODER_FEATURES, WHISPER, TRANSLATOR, IDENTIFIER),
    *(READER, VECTORS, RERANKER, RANKER, POINTER, TAGGER, INCIDENTS),
)

# The commit of each repository, and the SHA-256 of its weights. Adapters, thresholds, stored
# vectors and taught languages fit these weights and no others.
PINNED = {
    PARAKEET.default: (
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
    ),
    WHISPER.default: (
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    ),
    TRANSLATOR.default: (
        "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
        "62f73550fa6db24b0c6f6c5962bd0dae80fa644e93cde9cd9c3792971b47fd28",
    ),
    WHISPER_SMALL: (
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
    IDENTIFIER.default: (
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    W2V_BERT.default: (
        "da985ba0987f70aaeb84a80f2851cfac8c697a7b",
        "eb890c9660ed6e3414b6812e27257b8ce5454365d5490d3ad581ea60b93be043",
    ),
    READER.default: (
        "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
        "ac5db66fdcfecb400345d09787b71009d60805ef9883451071669cf951b5e2c7",
    ),
    VECTORS.default: (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
    RERANKER.default: (
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    ),
    RANKER.default: (
        "1427fd652930e4ba29e8149678df786c240d8825",
        "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    ),
}

VAD = Shipped("silero_vad.onnx")
VOICE_HEAD = Shipped("voice_head.safetensors")
IDENTIFIER_HABITS = Shipped("identifier.json")
CLEANER = Shipped("cleaner.onnx", "EARMARK_CLEANER")
SHAPES = Shipped("shapes.safetensors", "EARMARK_SHAPES")
ALARMS = Shipped("alarms.json")
NAME_ODDS = Shipped("names.json")
DENIALS = Shipped("denials.safetensors")
LOCATOR = Shipped("locator.safetensors", "EARMARK_LOCATOR")
PUNCTUATION = Shipped("punctuation.safetensors")
LEXICONS = Shipped("lexicons.json.gz")
PHONEME_NETWORK = Shipped("phonemes.onnx")
QUESTION_WORDING = Shipped("questions.safetensors", "EARMARK_QUESTION_WORDING")
