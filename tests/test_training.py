"""The corpus builder, the measures of answers, and training, on a two-paragraph SQuAD file."""

import json
import random

import numpy as np
import pytest
import torch
from helpers import between, read_audio, write, write_audio
from safetensors.numpy import load_file

import earmark
from earmark.entities import tagger
from earmark.entities.tagger import Mention
from earmark.lab import scores
from earmark.lab.data import sphinx
from earmark.lab.data.squad import Question, Truth, read_squad
from earmark.lab.training.errors import Errors, Vocabulary
from earmark.lab.training.reader import Network
from earmark.models import store
from earmark.models.catalogue import QUESTION_WORDING, READER, RERANKER, TAGGER, TAGGER_TEACHER
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.models.sessions import Session
from earmark.questions.reader_input import Prompter
from earmark.recognition.decoding import question_model
from earmark.recognition.networks import parakeet
from earmark.search import cross_encoder
from earmark.teaching import loop

ARTICLES = {
    "Harbour": (
        "The harbour cost $1,200 in 1952. It was built by the fishing union.",
        [("Who built the harbour?", "the fishing union"), ("When was it paid for?", "1952")],
    ),
    "School": (
        "The school has four teachers. The children walk there along the river.",
        [("How many teachers does the school have?", "four")],
    ),
}


@pytest.fixture(scope="module")
def squad(tmp_path_factory):
    def entry(text, asked):
        answers = [[{"text": a, "answer_start": text.index(a)}] for _, a in asked]
        qas = [{"question": q, "answers": a} for (q, _), a in zip(asked, answers, strict=True)]
        return {"context": text, "qas": qas}

    data = [{"title": title, "paragraphs": [entry(*body)]} for title, body in ARTICLES.items()]
    return write(tmp_path_factory.mktemp("squad") / "squad.json", json.dumps({"data": data}))


def squad_of(folder, text, copies=1):
    """A file whose paragraphs and questions are all this text."""
    paragraphs = [{"context": text, "qas": [{"question": text, "answers": []}]}] * copies
    return write(folder / "a.json", json.dumps({"data": [{"paragraphs": paragraphs}]}))


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """Shares the downloads and the graphs built so far, and keeps new graphs to itself."""
    shared, own = store.home(), tmp_path / "home"
    (own / "models").mkdir(parents=True)
    for name in ("originals", "voices"):
        (shared / name).mkdir(parents=True, exist_ok=True)
        (own / name).symlink_to(shared / name)
    for built in shared.glob("models/*"):
        (own / "models" / built.name).symlink_to(built)
    monkeypatch.setenv("EARMARK_HOME", str(own))


def test_scores():
    question = Question("?", (Truth("the old mill", 0, (1, 3)), Truth("a mill.", 0, (2, 3))))
    assert scores.exact_match("Old Mill", question) == 1
    assert scores.f1("old water mill", question) == pytest.approx(0.8)
    assert scores.audio_overlap(2, 4, question) == 0.5
    assert scores.f1("", Question("?", ())) == 1
    assert scores.f1("mill", Question("?", ())) == scores.f1("", question) == 0


@pytest.mark.models
def test_a_corpus_has_true_answer_times_and_the_noise_asked_for(cli, squad, tmp_path):
    status, out, _ = cli("corpus", squad, tmp_path, "--snr", "clean", "10")
    clean, noisy = out.split()
    assert status == 0
    first, second = (read_squad(tmp_path / file)[0] for file in (clean, noisy))
    speech, both = (read_audio(p.transcript.with_suffix(".flac")) for p in (first, second))
    snr = 10 * np.log10(np.mean(speech[speech != 0] ** 2) / np.mean((both - speech) ** 2))
    assert snr == pytest.approx(10, abs=0.5)
    clip = write_audio(tmp_path / "a.wav", between(speech, *first.questions[0].answers[0].times))
    assert "fishing union" in earmark.transcribe(clip, language="en").text.lower()
    for how in ((), ("--whole",)):
        (row,) = json.loads(cli("eval", "qa", clean, "--json", *how)[1])
        assert row["questions"] == 3 and row["f1"] > 60 and row["aos"] > 0.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[]", "not in SQuAD's format"),
        ('{"data": [{"paragraphs": [{"context": "a"}]}]}', "lacks 'qas'"),
        ('{"data": []}', "no questions"),
    ],
)
def test_a_wrong_file_is_explained(cli, tmp_path, content, cause):
    status, _, err = cli("eval", "qa", write(tmp_path / "a.json", content))
    assert status == 1 and cause in err


def test_simulated_errors_are_real_words_at_the_rate_asked_for():
    vocabulary = Vocabulary(sphinx.vocabulary())
    errors = Errors(
        vocabulary, [("the ship sailed to the island", "the sheep sailed to an island")]
    )
    sentence = "Ctenophora drift past the harbour in 1952".split() * 30
    gentle, harsh = errors.mishear([(sentence, 1e-9), (sentence, 5)], random.Random(0))
    assert gentle[1:7] == ["drift", "past", "the", "harbour", "in", "nineteen fifty two"]
    assert gentle[0] not in ("", "ctenophora")
    assert set(" ".join(harsh).split()) <= vocabulary.likelihoods.keys()
    assert harsh.count("drift") < 25


@pytest.mark.slow
def test_training_goes_on_from_a_checkpoint(tmp_path, monkeypatch):
    def run(folder, stop=None):
        torch.manual_seed(0)
        network, seen = torch.nn.Linear(1, 1), []

        def loss_of(x):
            if x == stop:
                raise KeyboardInterrupt
            seen.append(x)
            return (network(torch.ones(1) * x) - 1).square().sum()

        loop.fit(network, range(6), loss_of, 0.1, folder, None)
        return network.weight.item(), seen

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "broken", stop=4)
    assert run(tmp_path / "broken") == (run(tmp_path / "whole")[0], [4, 5])


@pytest.mark.models
def test_trained_adapters_are_used(cli, squad, tmp_path, monkeypatch, own_home):
    question, text = "Who built the harbour?", ARTICLES["Harbour"][0]

    def judged():
        answer = earmark.answer(question, text)
        assert "fishing union" in answer.text
        return answer.score, cross_encoder.load(RERANKER)(question, text)

    shipped = judged()
    for model in (READER, RERANKER):
        assert cli("train", model.job, squad, tmp_path, "--examples", 3, "--spoken", 1)[0] == 0
        path = tmp_path / f"{model.job}.safetensors"
        # These start at zero.
        changes = [tensor for name, tensor in load_file(path).items() if name.endswith(".up")]
        assert changes and all(tensor.any() for tensor in changes)
        monkeypatch.setenv(model.adapter_variable, str(path))
    assert all(before != after for before, after in zip(shipped, judged(), strict=True))
    monkeypatch.setenv(READER.adapter_variable, str(tmp_path / "reranker.safetensors"))
    with pytest.raises(earmark.EarmarkError, match="was trained for cross-encoder"):
        earmark.answer(question, text)


@pytest.mark.models
def test_the_graph_computes_what_was_trained(tmp_path):
    from earmark.models.adapter import Adapter
    from earmark.models.graphs.reader import build

    weights, question, text = (
        Checkpoint(store.originals(READER)),
        "Who built it?",
        ARTICLES["Harbour"][0],
    )
    prompt = next(Prompter(text_encoder.read_tokenizer(weights))(question, text))
    torch.manual_seed(0)
    network = Network(weights).eval()
    for name, parameter in network.named_parameters():
        if name.endswith("up"):
            torch.nn.init.normal_(parameter, std=0.01)
    loop.save_adapter(network.changes(), {"base": "any"}, tmp_path / "a.safetensors")
    build(Checkpoint(weights.folder, adapter=Adapter(tmp_path / "a.safetensors")), tmp_path, False)

    (scores,) = Session(tmp_path / "model.onnx")(**prompt.inputs)
    built = torch.tensor(scores[-1 - len(prompt.offsets) : -1] - scores[0])

    def gap(adapted):
        (trained,) = network([prompt], adapted)
        return (trained[1:] - trained[0] - built).abs().max().item()

    assert gap(True) < 0.2 < 0.5 < gap(False)


@pytest.mark.models
def test_a_trained_question_model_is_used(cli, tmp_path, monkeypatch):
    def likeliest_opening():
        tokens = parakeet.load().tokens
        scorer = question_model.fusion(tokens, ())
        return max(
            ("How", "Is"), key=lambda w: scorer.advance(scorer.start, tokens.numbers(w)[0]).gain
        )

    assert likeliest_opening() == "How"
    squad = squad_of(tmp_path, "Is the harbour open?")
    assert cli("train", "questions", squad, tmp_path)[0] == 0
    monkeypatch.setenv(QUESTION_WORDING.variable, str(tmp_path / "questions.safetensors"))
    assert likeliest_opening() == "Is"


@pytest.mark.models
def test_a_trained_tagger_learns_from_its_teacher(cli, tmp_path, monkeypatch, own_home):
    """The teacher swaps people and places, which only the newly trained tagger would do."""
    text = "Mara Okafor lives in Nairobi."

    def kinds():
        return {text[start:end]: kind for start, end, kind in tagger.load()(text)}

    assert kinds() == {"Mara Okafor": "person", "Nairobi": "place"}
    swapped = [Mention(0, 11, "place"), Mention(21, 28, "person")]
    load = tagger.load
    monkeypatch.setattr(
        tagger, "load", lambda m=TAGGER: (lambda _: swapped) if m is TAGGER_TEACHER else load(m)
    )
    assert cli("train", "tagger", squad_of(tmp_path, text, 60), tmp_path)[0] == 0
    monkeypatch.setenv(TAGGER.adapter_variable, str(tmp_path / "tagger.safetensors"))
    assert kinds() == {"Mara Okafor": "place", "Nairobi": "person"}
