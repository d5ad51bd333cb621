"""Which files stay together, and which of those go whole to a cluster's workers."""

from itertools import chain, combinations
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.pipeline import many_files
from earmark.pipeline.groups import grouped

HOUR = 3600


def files(lengths, audio=None):
    return [SimpleNamespace(seconds=seconds, audio=audio) for seconds in lengths]


@pytest.mark.parametrize(
    "groups",
    [
        [[5] * 300],
        [[5] * 360, [5] * 100],
        [[600], [600, 2], [600]],
        [[HOUR], [2, HOUR], [HOUR, 2]],
    ],
)
def test_a_short_file_always_has_company(groups):
    assert grouped(files(chain(*groups))) == list(map(files, groups))


@given(st.lists(st.sampled_from([0, 2, 200, 240, 1700, HOUR]), max_size=12))
def test_a_worker_groups_its_share_as_the_whole_command_does(lengths):
    groups = grouped(files(lengths))
    for first, last in combinations(range(len(groups) + 1), 2):
        assert grouped([*chain(*groups[first:last])]) == groups[first:last]


@pytest.mark.parametrize(
    ("hours", "workers", "whole"),
    [
        ([1, 1], [8], "WW"),
        ([1, 1], [4] * 4, "--"),
        ([1] * 6, [4] * 4, "WWWWWW"),
        # Pieces could keep only a few of so many workers busy.
        ([1] * 6, [8] * 100, "WWWWWW"),
        ([1, 1, 1, 9], [8] * 2, "WWW-"),
        ([1, 9, 1, 1, 1], [8] * 2, "--WWW"),
    ],
)
def test_files_go_whole_when_there_are_enough_to_go_round(hours, workers, whole):
    chosen = many_files.going_whole([files([own * HOUR]) for own in hours], workers)
    assert chosen == [mark == "W" for mark in whole]


def test_a_file_that_is_too_large_to_send_goes_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(many_files, "MOST_BYTES", 3)
    (video := tmp_path / "talk.mp4").write_bytes(b"1234")
    assert many_files.going_whole([files([HOUR]), files([HOUR], video)], [8]) == [True, False]
