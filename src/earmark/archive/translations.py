"""English for stored segments, translated when it is first needed and then kept."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from earmark.archive.database import Writing
from earmark.core.errors import ArchiveError
from earmark.core.transcript import Recording, Segment


def english(
    has_audio: Callable[[Recording], bool],
    writing: Writing,
    wanted: Sequence[tuple[Recording | None, Segment]],
) -> list[str | None]:
    """`None` where there is no audio to translate from."""
    missing: dict[Recording, list[Segment]] = defaultdict(list)
    for recording, segment in sorted(wanted, key=lambda entry: entry[1].start or 0):
        if recording and segment.needs_english:
            missing[recording].append(segment)
    missing = {
        recording: segments for recording, segments in missing.items() if has_audio(recording)
    }
    made: dict[tuple[Recording | None, Segment], str] = {}
    if missing:
        from earmark.translation.speech import translate

        texts = iter(translate([(r.audio, segments) for r, segments in missing.items() if r.audio]))
        made = {
            (r, segment): next(texts) for r, segments in missing.items() for segment in segments
        }
        # An archive that cannot be written can still be asked.
        with suppress(ArchiveError), writing() as database:
            database.executemany(
                "UPDATE segments SET translation = ? WHERE (recording, start, text) = (?, ?, ?)",
                [(text, r and r.id, s.start, s.text) for (r, s), text in made.items()],
            )
    return [made.get((recording, segment), segment.english) for recording, segment in wanted]
