"""Packing speech into Whisper's windows, which cost the same however little they hold."""

from collections.abc import Iterable, Iterator

from earmark.audio.pieces import LEAST_PAUSE, OVERLAP, Piece, in_frames, middle, pauses, tightened

FULL, FULL_ENOUGH = in_frames(29.7), in_frames(23)
PAUSE_MARGIN = in_frames(0.2)


def pack(pieces: Iterable[Piece]) -> Iterator[Piece]:
    waiting = None
    for piece in pieces:
        if waiting:
            piece = Piece.joined([waiting, piece[piece.places > waiting.places[-1]]])
        waiting = tightened(piece, PAUSE_MARGIN)
        while len(waiting) > FULL:
            end, overlap = _choose_end(waiting)
            yield waiting[: end + overlap]
            waiting = waiting[end - overlap :]
    if waiting:
        yield waiting


def _choose_end(speech: Piece) -> tuple[int, int]:
    late = [
        p
        for p in pauses(speech)
        if p.start >= FULL_ENOUGH and middle(speech, p) <= FULL and p.length >= LEAST_PAUSE
    ]
    if late:
        # A pause as long as those between sentences is good enough, and then later is better.
        return middle(speech, max(late, key=lambda p: (min(p.length, in_frames(0.6)), p.start))), 0
    return FULL_ENOUGH + speech[FULL_ENOUGH : FULL - OVERLAP].quietest(), OVERLAP
