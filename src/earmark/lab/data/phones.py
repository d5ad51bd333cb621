"""Speech with the phoneme of every 10 ms, as CMU Sphinx hears it. It needs no text."""

from functools import cache

from earmark.audio.decode import as_pcm
from earmark.core.arrays import Samples
from earmark.core.extras import needs

with needs("corpus"):
    from pocketsphinx import Decoder, get_model_path

# Its name in ARPAbet, and its range of frames.
Phone = tuple[str, int, int]
# The rest are their own first letter.
_LETTERS = dict(
    pair.split("=")
    for pair in "AA=o AE=a AH=u AO=o AW=W AY=I CH=C DH=D EH=e ER=ur EY=A IH=i IY=E NG=N OW=O OY=Y "
    "SH=S TH=T UH=U UW=U ZH=Z".split()
)


def letters(name: str) -> str:
    """A phone of ARPAbet as `earmark.text.phonemes` writes it."""
    return _LETTERS.get(name, name[0].lower())


@cache
def _decoder() -> Decoder:
    phones = get_model_path("en-us/en-us-phone.lm.bin")
    return Decoder(loglevel="FATAL", allphone=phones, lm=None, dict=None, lw=4.0, pbeam=1e-20)


def phones(samples: Samples) -> list[Phone]:
    decoder = _decoder()
    decoder.start_utt()
    decoder.process_raw(as_pcm(samples), full_utt=True)
    decoder.end_utt()
    return [(own.word, own.start_frame, own.end_frame + 1) for own in decoder.seg() or ()]
