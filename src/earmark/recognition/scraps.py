"""Doubtful words that stand alone, which are as likely a bark or a cry as speech."""

from collections.abc import Iterable, Iterator

from earmark.audio.pieces import VAD_ONSET, Piece
from earmark.recognition.hypotheses import CLEARLY, DOUBTFUL, confidence
from earmark.recognition.recognisers.protocol import Utterance

# A scrap is this short, and both the recogniser and the VAD are less sure of it than this.
LONGEST_SECONDS, SURE = 2.5, 0.7
# In so brief a sound, the recogniser's own doubt is enough.
BRIEF_SECONDS = 1.0
# Within this many seconds of other speech, it is more likely a mumbled reply.
NEARBY = 20.0


def is_scrap(utterance: Utterance, piece: Piece) -> bool:
    if not utterance.words or piece.spoken_seconds > LONGEST_SECONDS:
        return False
    clear = (piece.speech > CLEARLY).sum() / max((piece.speech > VAD_ONSET).sum(), 1)
    sureness = confidence(utterance.words)
    is_brief = piece.spoken_seconds <= BRIEF_SECONDS
    return bool(max(clear, sureness) < SURE or (is_brief and sureness < DOUBTFUL))


def without_lone_scraps(utterances: Iterable[tuple[Utterance, bool]]) -> Iterator[Utterance]:
    """Each comes with whether it is a scrap. One with no speech nearby is not understood."""
    held: list[tuple[Utterance, bool]] = []
    last_speech = -NEARBY
    for utterance, is_doubtful in utterances:
        is_speech = bool(utterance.words) and not is_doubtful
        start, end = utterance.span
        held.append((utterance, is_doubtful and start - last_speech >= NEARBY))
        last_speech = end if is_speech else last_speech
        while held:
            first, is_alone = held[0]
            is_far = start - first.span[1] >= NEARBY
            if is_alone and not is_far and not is_speech:
                break
            del held[0]
            yield Utterance([], missed=first.span) if is_alone and is_far else first
    yield from (Utterance([], missed=own.span) if is_alone else own for own, is_alone in held)
