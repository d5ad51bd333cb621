"""`earmark mcp`, through the SDK's own client."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import command, write

mcp = pytest.importorskip("mcp")
from earmark.server import assistant  # noqa: E402

pytestmark = pytest.mark.models
TOOLS = {"recordings", "search", "ask", "mentions", "overview", "transcript", "incidents"}


def talk(server, *calls):
    """The tools on offer, and each call's result, or its message if it failed."""

    async def session():
        async with mcp.Client(server) as client:
            replies = [await client.call_tool(*call) for call in calls]
            return (await client.list_tools()).tools, replies

    tools, replies = asyncio.run(session())
    return tools, [r.content[0].text if r.is_error else r.structured_content for r in replies]


def test_every_tool_cites_its_seconds_and_none_opens_a_connection(archive, river, tmp_path):
    archive.correct(river, 2, "On Tuesday the mayor closed the bridge.")
    before, trace = archive.transcript(river), tmp_path / "trace"
    line = command("mcp", "--archive", archive.folder)
    if shutil.which("strace"):
        line = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network", "-o", str(trace), *line]
    tools, replies = talk(
        mcp.StdioServerParameters(command=line[0], args=line[1:], env=dict(os.environ)),
        ("search", {"query": '"old mill"'}),
        ("mentions", {"query": "mill", "since": "2024"}),
        ("transcript", {"recording": "river-road", "start": 4, "end": 5}),
        ("ask", {"question": "Um, who closed the bridge?"}),
        ("incidents", {"type": "water"}),
        ("overview", {"recording": 1}),
        ("transcript", {"recording": 1}),
        ("recordings", {}),
    )
    *mill, answer, incident, chapter, _, recording = (reply["results"][0] for reply in replies)
    assert {tool.name for tool in tools} == TOOLS
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    for result in mill:
        assert "old mill" in result["quotation"] and result["start"] == before.segments[1].start
    for result in (*mill, answer, incident, chapter["telling"]):
        assert result["citation"].startswith("river-road.wav (recording 1), 2024-03-05, 0:")
    assert "mayor" in answer["answer"] and replies[3]["taken_as"] == "Who closed the bridge?"
    assert (incident["type"], recording["name"]) == ("Water Supply", "river-road.wav")
    # Neither where the files are, nor what a correction replaced.
    assert str(tmp_path) not in json.dumps(replies) and "engineer" not in json.dumps(replies)
    assert archive.transcript(river) == before
    assert not trace.exists() or "AF_INET" not in trace.read_text()


def test_pages_totals_and_mistakes(archive, tmp_path, monkeypatch):
    lines = [f"Ferry number {n} left late." for n in range(1, 6)]
    archive.add(write(tmp_path / "a.txt", " ".join(lines)))
    monkeypatch.setattr(assistant, "MOST_CHARACTERS", 80)
    _, (first, rest, counted, dated, *mistakes) = talk(
        assistant.build(archive),
        ("transcript", {"recording": 1}),
        ("transcript", {"recording": 1, "skip": 3}),
        ("mentions", {"query": "ferry", "top": 2, "skip": 1}),
        ("search", {"query": "ferry", "until": "1990"}),
        ("transcript", {"recording": 1, "start": 5}),
        ("overview", {"recording": "nobody"}),
        ("search", {"query": "ferry", "top": 0}),
        ("ask", {"question": "Who left?", "recording": 1}),
    )
    assert (first["next_skip"], "next_skip" in rest) == (3, False)
    assert [line["quotation"] for line in first["results"] + rest["results"]] == lines
    assert counted["total"] == 5
    assert [own["citation"] for own in counted["results"]] == [
        f"a.txt (recording 1), from word {word}" for word in (6, 11)
    ]
    assert dated == {"results": [], "undated_recordings_left_out": 1}
    causes = "no times", "no recording 'nobody'", "top", "ask has no 'recording'"
    for message, cause in zip(mistakes, causes, strict=True):
        assert cause in message


def test_the_manual_lists_every_tool():
    manual = (Path(__file__).parent.parent / "docs/assistants.md").read_text(encoding="utf-8")
    assert {row.split("`")[1] for row in manual.splitlines() if row.startswith("| `")} == TOOLS
