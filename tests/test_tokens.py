"""Tables that are kept unpacked give what their libraries give."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from tokenizers import Tokenizer

from earmark import Engine
from earmark.models import text_language
from earmark.models.catalogue import VECTORS
from earmark.models.store import prepare
from earmark.models.tokens import Splitter
from earmark.models.unpacked import unpacked

AWKWARD = ["<unk>", "</s>", " ", "\n", "▁", "ﬁ", "e\u0301", "𓀀", "㍿", "\u200b", "the", "111", "桥"]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4)).map("".join)


@pytest.mark.models
def test_the_unigram_tokenizer_gives_the_librarys_tokens():
    folder = prepare(VECTORS)
    ours, theirs = Splitter(folder, 10_000), Tokenizer.from_file(str(folder / "tokenizer.json"))

    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(TEXTS, st.none() | TEXTS)
    @example(
        "Who closed the Nhamatanda bridge?", "Мост закрыли во вторник. 区工程师星期二封闭了大桥。"
    )
    def check(text, second):
        own, expected = ours(text, second), theirs.encode(text, second)
        for part in ("ids", "tokens", "offsets", "type_ids", "special_tokens_mask", "sequence_ids"):
            assert getattr(own, part) == getattr(expected, part)

    check()


@pytest.mark.models
def test_the_unpacked_language_model_gives_the_librarys_probabilities():
    text_language.load()
    ours, text = Engine().run(text_language.load), "Daraja lilifungwa Jumanne."
    assert ours.rank(text) == LanguageIdentifier.from_model_file(MODEL_FILE, True).rank(text)


def test_a_table_is_unpacked_once_and_again_if_it_is_damaged(tmp_path):
    calls = []

    def read():
        return unpacked("table", lambda: calls.append(1) or {"a": np.arange(3)})["a"].tolist()

    with Engine(home=tmp_path).active():
        assert read() == [0, 1, 2] and not any(tmp_path.iterdir())
        (tmp_path / "models").mkdir()
        assert read() == read() == [0, 1, 2] and len(calls) == 2
        (tmp_path / "unpacked/table/a.npy").write_bytes(b"damaged")
        assert read() == read() == [0, 1, 2] and len(calls) == 3
