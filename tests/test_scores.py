"""Confidence intervals."""

import numpy as np
import pytest

from earmark.lab.scores import Estimate, bootstrap

SCORES = np.random.default_rng(1).normal(50, 10, 400)


def width(estimate: Estimate) -> float:
    return estimate.high - estimate.low


def test_a_mean_has_the_textbook_interval():
    found = bootstrap(SCORES)
    assert found.value == pytest.approx(SCORES.mean())
    assert width(found) == pytest.approx(2 * 1.96 * SCORES.std() / 20, rel=0.1)


def test_pairing_shows_a_difference_far_smaller_than_the_spread():
    assert f"{bootstrap(SCORES + 0.1, SCORES):+.2f}" == "+0.10 (+0.10 to +0.10)"


def test_pairs_are_a_ratio_of_sums():
    assert bootstrap([(1, 1), (0, 9)]).value == pytest.approx(0.1)


def test_copies_in_one_group_add_no_certainty():
    assert width(bootstrap(SCORES.repeat(4), groups=np.arange(400).repeat(4))) == pytest.approx(
        width(bootstrap(SCORES))
    )
