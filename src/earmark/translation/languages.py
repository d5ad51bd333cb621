"""The languages whose speech is translated at all."""

from earmark.models.catalogue import TRANSLATOR
from earmark.text.languages import NAMES

# Those in which whisper-small has a BLEU of 9 or more on FLEURS (Radford et al. 2022), and Thai,
# which measured well here. In the others that were measured, nine drafts in ten are wrong.
TRANSLATED = frozenset(
    """af ar bg bs ca cs da de el es fr gl hi hr id it ja ko mk ms nl nn no oc pl pt ro ru sk sr sv
    th tl tr uk yue zh""".split()
)


def is_translated(code: str | None) -> bool:
    """A translator that the user chose may try any language. Its English is still judged."""
    return code in (TRANSLATED if TRANSLATOR.source == TRANSLATOR.default else NAMES)
