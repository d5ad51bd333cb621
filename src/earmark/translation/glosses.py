"""What a taught language has in place of a translation."""

from earmark.models.languages import is_taught
from earmark.models.runtime import loaded
from earmark.recognition.taught.language import Language, load
from earmark.translation.glossary import Gloss, Glossary


@loaded
def _glossary(language: Language) -> Glossary:
    return Glossary(language.glossary, language.names)


def glosses(text: str, code: str | None) -> list[Gloss]:
    return list(_glossary(load(code))(text)) if code and is_taught(code) else []


def glossed(text: str, code: str | None) -> str:
    return " ".join(gloss.english for gloss in glosses(text, code))
