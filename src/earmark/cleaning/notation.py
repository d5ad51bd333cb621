"""Showing cuts as Liu et al. (2018) do: {um}, and [on Monday + on Tuesday]."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace

from earmark.cleaning.cleaned import Cleaned
from earmark.cleaning.features import parts
from earmark.cleaning.guards import LONGER_BY
from earmark.core.transcript import Transcript
from earmark.core.words import separator, split
from earmark.text.sentences import ends_sentence

Cut = tuple[int, int, str]


def marked(text: str, cleaned: Cleaned) -> Iterator[tuple[str, str | None]]:
    """The source's text in pieces, each with its kind if it is cut."""
    groups, reached = _groups(text, cleaned), 0
    for number, group in enumerate(groups):
        repairs = [text[start:end] for start, end, kind in group if kind == "repair"]
        is_open = False
        for start, end, kind in group:
            yield text[reached:start], None
            if kind == "filler":
                yield f"{{{text[start:end]}}}", kind
            else:
                yield "[" * (not is_open) + text[start:end], kind
                is_open = True
            reached = end
        if is_open:
            limit = groups[number + 1][0][0] if number + 1 < len(groups) else len(text)
            start, end = _replacement(" ".join(repairs), text[reached : min(limit, reached + 300)])
            gap, instead = text[reached : reached + start], text[reached + start : reached + end]
            space = separator(repairs[-1], instead)
            yield f"{gap.strip()}{space}+", "repair"
            yield f"{gap if gap.isspace() else space * bool(instead)}{instead}", None
            yield "]", "repair"
            reached += end
    yield text[reached:], None


def in_lines(source: Transcript, cleaned: Cleaned) -> tuple[str, Cleaned]:
    """A segment on each line, after its speaker, and the cuts as ranges of that text."""
    text, starts, shifts, reached = "", [], [], 0
    for segment in source.segments:
        reached = source.text.index(segment.text, reached)
        text += f"{segment.speaker}: " if segment.speaker else ""
        starts.append(reached)
        shifts.append(len(text) - reached)
        text, reached = f"{text}{segment.text}\n", reached + len(segment.text)
    removed = tuple(
        (
            start + shifts[bisect_right(starts, start) - 1],
            end + shifts[bisect_left(starts, end) - 1],
        )
        for start, end in cleaned.removed
    )
    return text, replace(cleaned, removed=removed)


def _groups(text: str, cleaned: Cleaned) -> list[list[Cut]]:
    """Cuts with no word between them."""
    groups: list[list[Cut]] = []
    for (start, end), kind in zip(cleaned.removed, cleaned.kinds, strict=True):
        if not groups or any(map(str.isalnum, text[groups[-1][-1][1] : start])):
            groups.append([])
        groups[-1].append((start, end, kind))
    return groups


def _replacement(cut: str, following: str) -> tuple[int, int]:
    """Up to where the last word that was cut comes again, or else one word."""
    said = [parts(word[0]).form for word in split(cut)]
    words = [word for word in split(following) if parts(word[0]).form][: len(said) + LONGER_BY]
    if not words:
        return 0, 0
    stop = next((n for n, word in enumerate(words) if ends_sentence(word[0])), len(words))
    forms = [parts(word[0]).form for word in words[: stop + 1]]
    last = words[next((forms.index(form) for form in reversed(said) if form in forms), 0)]
    before = parts(words[0][0]).before
    start = words[0].start() + len(before) * (not before.isascii())
    return start, last.end() - len(parts(last[0]).after)
