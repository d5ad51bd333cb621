"""What a taught language has in place of a translation."""

from earmark.models.runtime import once
from earmark.taught.glossary import Gloss, Glossary
from earmark.taught.language import Language, load
from earmark.text.languages import is_taught


@once
def _glossary(language: Language) -> Glossary:
    return Glossary(language.glossary, language.names)


def glosses(text: str, code: str | None) -> list[Gloss]:
    return list(_glossary(load(code))(text)) if code and is_taught(code) else []
