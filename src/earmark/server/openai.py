"""OpenAI's audio API, answered by the default models whichever model is named."""

import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import PlainTextResponse

from earmark.archive.naming import mentions_in
from earmark.core.errors import InputError
from earmark.core.transcript import UNNAMED, Segment, Transcript
from earmark.core.words import separator, split
from earmark.formats import NO_ENGLISH, NOT_UNDERSTOOD
from earmark.formats.values import to_json
from earmark.formats.write import render
from earmark.pipeline.stages import transcribe
from earmark.server.activity import at_length
from earmark.server.replies import Result, borrowed
from earmark.text.languages import NAMES

router = APIRouter(prefix="/v1", tags=["OpenAI"])
MODELS = """earmark whisper-1 gpt-transcribe gpt-4o-transcribe gpt-4o-mini-transcribe
    gpt-4o-transcribe-diarize""".split()
LONGEST_LISTED, MOST_PROMPT_CHARACTERS = 4, 20_000
_MARKS = '.,;:!?…"“”„«»()¿¡。，、；：！？「」（）،؟'

Format = Literal["json", "text", "srt", "verbose_json", "vtt"]
Model = Annotated[str, Form(description="Any name")]
Prompt = Annotated[
    str, Form(max_length=MOST_PROMPT_CHARACTERS, description="Its names are listened for")
]
Times = Literal["word", "segment"]


@router.get("/models")
def models() -> dict[str, Any]:
    return {"object": "list", "data": list(map(model, MODELS))}


@router.get("/models/{name:path}")
def model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "earmark"}


@router.post("/audio/transcriptions", response_class=Response)
async def transcriptions(
    request: Request,
    file: UploadFile,
    model: Model = MODELS[0],
    language: Annotated[str | None, Form()] = None,
    languages: Annotated[list[str] | None, Form(alias="languages[]")] = None,
    prompt: Prompt = "",
    keywords: Annotated[list[str] | None, Form(alias="keywords[]")] = None,
    response_format: Annotated[Literal[Format, "diarized_json"], Form()] = "json",
    times: Annotated[list[Times] | None, Form(alias="timestamp_granularities[]")] = None,
    # Clients other than OpenAI's own often leave the brackets out.
    timestamp_granularities: Annotated[list[Times] | None, Form()] = None,
    stream: Annotated[bool, Form()] = False,
) -> Response:
    wanted = [*(times or ()), *(timestamp_granularities or ())]
    if "word" in wanted and response_format != "verbose_json":
        raise InputError("Word times come only in verbose_json. Set response_format to that.")
    if languages and len(languages) == 1:
        language = language or languages[0]
    is_diarized = response_format == "diarized_json"

    def work() -> Response:
        with borrowed(file) as path:
            names = [*(keywords or ()), *_names_in(prompt)]
            transcript = transcribe(path, language=language, names=names, speakers=is_diarized)
        transcript = _spoken(transcript)
        if stream:
            events = (
                f"data: {to_json(event, None)}\n\n" for event in _events(transcript, is_diarized)
            )
            return Response("".join(events), media_type="text/event-stream")
        return _reply(transcript, response_format, "transcribe", "word" in wanted)

    return await at_length(request, "speech", work)


@router.post("/audio/translations", response_class=Response)
async def translations(
    request: Request,
    file: UploadFile,
    model: Model = MODELS[0],
    prompt: Prompt = "",
    response_format: Annotated[Format, Form()] = "json",
) -> Response:
    def work() -> Response:
        with borrowed(file) as path:
            transcript = _spoken(transcribe(path, names=_names_in(prompt), translate=True))
        english = (
            replace(s, translation=None)
            if s.language in ("en", None)
            else replace(Segment.spread(s.translation or NO_ENGLISH, s.start, s.end), language="en")
            for s in transcript.segments
        )
        translated = replace(transcript, segments=tuple(english))
        return _reply(translated, response_format, "translate", False)

    return await at_length(request, "speech", work)


def _spoken(transcript: Transcript) -> Transcript:
    """OpenAI's formats have no field for speech that was not understood, so the text says it."""
    marked = (
        s if s.understood else Segment.spread(NOT_UNDERSTOOD, s.start, s.end)
        for s in transcript.segments
    )
    return replace(transcript, segments=tuple(marked))


def _names_in(prompt: str) -> list[str]:
    """A prompt is a list of spellings, or prose that mentions some."""
    items = [item.strip(" .。") for item in re.split(r"[,;\n，；、]", prompt) if item.strip(" .。")]
    if all(len(split(item)) <= LONGEST_LISTED for item in items):
        return items
    return [name for name, _ in mentions_in([prompt])]


def _reply(transcript: Transcript, format: str, task: str, with_words: bool) -> Response:
    if format in ("text", "srt", "vtt"):
        return PlainTextResponse(
            transcript.text + "\n" if format == "text" else render(transcript, format)
        )
    seconds = transcript.duration or 0
    reply: dict[str, Any] = {"text": transcript.text}
    if task == "transcribe":
        reply["usage"] = {"type": "duration", "seconds": math.ceil(seconds)}
    if format == "diarized_json":
        reply |= {"task": task, "duration": seconds, "segments": list(_turns(transcript))}
    if format == "verbose_json":
        code = transcript.language or "en"
        reply |= {"task": task, "duration": seconds, "language": NAMES.get(code, code).lower()}
        reply["segments"] = [_segment(*entry) for entry in enumerate(transcript.segments)]
    if with_words:
        reply["words"] = [
            {"word": word.text.strip(_MARKS) or word.text, "start": word.start, "end": word.end}
            for word in transcript.words
        ]
    return Result(reply)


def _segment(number: int, segment: Segment) -> dict[str, Any]:
    """Only speech is recognised, and Whisper's token numbers mean nothing to Parakeet."""
    text = segment.text.encode()
    odds = [math.log(max(w.confidence, 1e-3)) for w in segment.words if w.confidence is not None]
    return {
        "id": number,
        "seek": 0,
        "start": segment.start,
        "end": segment.end,
        "text": separator("a", segment.text) + segment.text,
        "tokens": [],
        "temperature": 0.0,
        "avg_logprob": fmean(odds or [0]),
        "compression_ratio": len(text) / len(zlib.compress(text)),
        "no_speech_prob": 0.0,
    }


def _turns(transcript: Transcript) -> Iterator[dict[str, Any]]:
    """OpenAI calls speakers A, B and so on."""
    for number, segment in enumerate(transcript.segments):
        own = int((segment.speaker or "1").removeprefix(UNNAMED))
        yield {
            "type": "transcript.text.segment",
            "id": f"seg_{number}",
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "speaker": chr(ord("A") + own - 1) if own <= 26 else str(own),
        }


def _events(transcript: Transcript, is_diarized: bool) -> Iterator[dict[str, Any]]:
    """They all come at the end: a sentence's language and speaker depend on what follows it."""
    before = ""
    for segment, turn in zip(transcript.segments, _turns(transcript), strict=True):
        gap, before = before and separator(before, segment.text), segment.text
        yield {"type": "transcript.text.delta", "delta": gap + segment.text}
        if is_diarized:
            yield turn
    yield {"type": "transcript.text.done", "text": transcript.text}
