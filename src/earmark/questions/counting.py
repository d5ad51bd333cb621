"""What a question such as "How often does Ana mention the ferry?" wants counted."""

from collections.abc import Collection

from earmark.core.words import split
from earmark.questions import shapes
from earmark.search.phrases import PHRASE
from earmark.search.turns import named_speakers
from earmark.text.terms import FUNCTION_WORDS, terms


def counted(question: str, speakers: Collection[str]) -> tuple[str, list[str]]:
    """The words to count, and the speakers whose words alone are meant."""
    wording = shapes.load().count_wording | FUNCTION_WORDS
    quoted = PHRASE.search(question)
    runs: list[tuple[int, int]] = []
    is_open = False
    for word in split(PHRASE.sub(lambda phrase: " " * len(phrase[0]), question)):
        said = terms(word[0])
        if not wording.issuperset(said):
            runs.append((runs.pop()[0] if is_open else word.start(), word.end()))
            is_open = True
        # "Bank of England" is one subject.
        is_open &= not wording.issuperset(said) or said == ["of"]
    parts = [question[start:end].strip("¿?؟？.。 ") for start, end in runs]
    parts += [quoted[1]] if quoted else []
    if parts[1:] and (who := named_speakers(f"of {parts[0]}", speakers)):
        return (quoted[1] if quoted else max(parts[1:], key=len)), list(who)
    return (quoted[1] if quoted else " ".join(parts)), []
