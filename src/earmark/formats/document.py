"""A transcript as a Word document: paragraphs headed by their time and speaker."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from unicodedata import bidirectional
from xml.etree.ElementTree import Element, SubElement

from earmark.core.times import clock
from earmark.core.transcript import Segment
from earmark.core.words import join
from earmark.formats import ENGLISH_MARK, NOT_UNDERSTOOD
from earmark.formats.markup import as_xml
from earmark.text.sentences import LONG_PAUSE, ends_sentence

# A paragraph ends with the sentence that takes it past this many words.
PARAGRAPH_WORDS = 80
_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f"{_SCHEMAS}/wordprocessingml/2006/main"
_KIND = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def _link(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        "</Relationships>"
    )


def _style(kind: str, name: str, looks: str, layout: str = "") -> str:
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/><w:qFormat/>'
        f"{layout and f'<w:pPr>{layout}</w:pPr>'}<w:rPr>{looks}</w:rPr></w:style>"
    )


_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{_KIND}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{_KIND}.styles+xml"/></Types>'
    ),
    "_rels/.rels": _link("officeDocument", "word/document.xml"),
    "word/_rels/document.xml.rels": _link("styles", "styles.xml"),
    "word/styles.xml": (
        f'<w:styles xmlns:w="{_WORD}"><w:docDefaults><w:rPrDefault><w:rPr>'
        '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="22"/></w:rPr></w:rPrDefault>'
        '<w:pPrDefault><w:pPr><w:spacing w:after="160"/></w:pPr></w:pPrDefault></w:docDefaults>'
        + _style("paragraph", "Title", '<w:b/><w:sz w:val="36"/>')
        + _style("paragraph", "Translation", "<w:i/>", '<w:ind w:left="480"/>')
        + _style("character", "Time", '<w:color w:val="666666"/>')
        + _style("character", "Speaker", "<w:b/>")
        + "</w:styles>"
    ),
}


def write_docx(segments: Sequence[Segment], name: str | None) -> bytes:
    root = Element("w:document", {"xmlns:w": _WORD})
    body = SubElement(root, "w:body")
    if name:
        _paragraph(body, "Title", PurePath(name).name)
    for own in _paragraphs(segments):
        start, speaker = own[0].start, own[0].speaker
        head = {
            "Time": "" if start is None else f"[{clock(start)}] ",
            "Speaker": f"{speaker}: " if speaker else "",
        }
        _paragraph(body, None, join(s.text for s in own) or NOT_UNDERSTOOD, head)
        if english := join(s.translation or "" for s in own):
            _paragraph(body, "Translation", ENGLISH_MARK + english)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for part, text in (_PARTS | {"word/document.xml": as_xml(root)}).items():
            package.writestr(part, text)
    return file.getvalue()


def _paragraphs(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    held: list[Segment] = []
    for segment in segments:
        if held and _is_break(held, segment):
            yield held
            held = []
        held.append(segment)
    if held:
        yield held


def _is_break(held: list[Segment], coming: Segment) -> bool:
    last, words = held[-1], sum(len(segment.words) for segment in held)
    return (
        (last.speaker, last.language) != (coming.speaker, coming.language)
        or not (last.understood and coming.understood)
        or (coming.start or 0) - (last.end or 0) >= LONG_PAUSE
        or words >= PARAGRAPH_WORDS * (1 if ends_sentence(last.words[-1].text) else 2)
    )


def _paragraph(
    body: Element, style: str | None, text: str, head: dict[str, str] | None = None
) -> None:
    paragraph = SubElement(body, "w:p")
    layout = SubElement(paragraph, "w:pPr")
    if style:
        SubElement(layout, "w:pStyle", {"w:val": style})
    if _is_right_to_left(text):
        SubElement(layout, "w:bidi")
    for look, part in [*(head or {}).items(), (None, text)]:
        if part:
            run = SubElement(paragraph, "w:r")
            looks = SubElement(run, "w:rPr")
            if look:
                SubElement(looks, "w:rStyle", {"w:val": look})
            if _is_right_to_left(part):
                SubElement(looks, "w:rtl")
            SubElement(run, "w:t", {"xml:space": "preserve"}).text = part


def _is_right_to_left(text: str) -> bool:
    strong = (kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"
