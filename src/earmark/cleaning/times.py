"""The seconds of audio that a cleaning removes."""

from itertools import groupby

from earmark.cleaning.cleaned import Cleaned
from earmark.core.transcript import Transcript

# The pause after a cut goes with it, up to this long, so that two pauses do not meet.
MOST_PAUSE = 0.4


def cut_times(source: Transcript, cleaned: Cleaned) -> list[tuple[float, float]]:
    gone = {at for start, end in cleaned.removed for at in range(start, end)}
    timed = [
        (at in gone, word.start, word.end)
        for at, _, word, _ in source.located_words()
        if word.start is not None and word.end is not None
    ]
    runs = [list(run) for _, run in groupby(timed, lambda word: word[0])]
    return [
        (run[0][1], min(run[-1][2] + MOST_PAUSE, after[0][1]) if after else run[-1][2])
        for run, after in zip(runs, [*runs[1:], []], strict=False)
        if run[0][0]
    ]
