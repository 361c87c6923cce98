from dataclasses import astuple

import numpy as np
import pytest

from precedent.descriptors.spine import agreement, dxa, reference

LINE = dxa.Line(slope=1.2, intercept=0.1, error=0.053, low=0.5, high=0.9)


def pairs(count=40, outliers=0, seed=0):
    rng = np.random.default_rng(seed)
    abmd = np.linspace(0.5, 1, count)
    measured = 1.2 * abmd + 0.1 + rng.normal(0, 0.02, count)
    measured[:outliers] += 0.4
    return abmd, measured


def test_outliers_do_not_bend_the_line_but_count_in_its_error():
    line = dxa.fit(*pairs(outliers=4))
    assert (line.slope, line.intercept) == pytest.approx((1.2, 0.1), abs=0.06)
    assert line.error == pytest.approx(np.hypot(0.4 * np.sqrt(4 / 40), 0.02), abs=0.01)
    assert (line.low, line.high) == (0.5, 1)
    assert {type(value) for value in astuple(line)} == {float}


def test_order_and_incomplete_pairs_change_nothing():
    abmd, measured = pairs(outliers=2)
    assert dxa.fit(np.r_[abmd[::-1], 2], np.r_[measured[::-1], np.nan]) == dxa.fit(abmd, measured)


def test_no_line_without_evidence():
    abmd, measured = pairs()
    assert dxa.fit(*pairs(15)) is not None
    assert dxa.fit(*pairs(14)) is None
    assert dxa.fit(abmd, measured[::-1]) is None
    assert dxa.fit(abmd, np.ones(40)) is None
    assert dxa.fit(np.ones(40), measured) is None
    rng = np.random.default_rng(0)
    assert sum(dxa.fit(rng.uniform(0.5, 1, 20), rng.normal(1, 0.15, 20)) is not None for _ in range(100)) <= 5


def test_agreement():
    abmd = np.linspace(0.5, 1, 21)
    measured = 0.866 * abmd + 0.294
    found = agreement.figures(abmd, measured, dxa.fit(abmd, measured))
    same = {"slope": 0.866, "r": 1, "auc": 1}
    exact = {"intercept": 0.294, "rmse": 0, "bias": 0, "lower_limit": 0, "upper_limit": 0}
    shifted = {"intercept": 0.194, "rmse": 0.1, "bias": -0.1, "lower_limit": -0.1, "upper_limit": -0.1}
    assert found["fitted"] == pytest.approx(same | exact, abs=1e-9)
    assert found["published"] == pytest.approx(same | shifted)


def test_agreement_with_noise_and_only_normal_bone():
    abmd, measured = pairs(400)
    line = dxa.fit(abmd, measured + 0.5)
    found = agreement.figures(abmd, measured + 0.5, line)["fitted"]
    assert (found["rmse"], found["auc"]) == (line.error, None)
    assert (found["lower_limit"], found["upper_limit"]) == pytest.approx((-0.039, 0.039), abs=0.004)


def test_plot_marks_generated_pairs():
    made, real = (agreement.plot(*pairs(), dxa.fit(*pairs()), generated=flag) for flag in (True, False))
    assert made.startswith(b"\x89PNG")
    assert made != real


@pytest.mark.parametrize(
    ("abmd", "t", "category"), [(0.8, -0.04, "normal"), (0.65, -1.74, "osteopenia"), (0.5, -3.43, "osteoporosis")]
)
def test_t_score_from_fifty(abmd, t, category):
    found = dxa.estimate(LINE, abmd, 50, "M")
    assert (found.dxa_g_cm2, found.t_score, found.score_error) == pytest.approx((1.2 * abmd + 0.1, t, 0.5), abs=0.01)
    assert (found.z_score, found.error_g_cm2, found.category) == (None, 0.053, category)


def test_z_score_under_fifty():
    found = dxa.estimate(LINE, 0.5, 35, "F")
    assert (found.z_score, found.score_error) == pytest.approx((-3.2, 0.457), abs=0.01)
    assert (found.t_score, found.category) == (None, "below the expected range for age")
    assert dxa.estimate(LINE, 0.5, 11, "F").category == "within the expected range for age"


@pytest.mark.parametrize(("abmd", "age"), [(0.35, 60), (1.05, 60), (np.nan, 60), (0.6, 5)])
def test_no_estimate_beyond_the_line_or_the_reference(abmd, age):
    assert dxa.estimate(LINE, abmd, age, "F") is None


@pytest.mark.parametrize(
    ("age", "sex", "mean", "sd"),
    [(12.5, "F", 0.838, 0.142), (12.5, "M", 0.702, 0.107), (75, "F", 0.904, 0.167), (75, "M", 1.075, 0.176)],
)
def test_curves_meet_the_surveys_own_age_bands(age, sex, mean, sd):
    assert reference.z_score(mean, age, sex) == pytest.approx(0, abs=0.12)
    assert reference.z_score(mean - 2 * sd, age, sex) == pytest.approx(-2, abs=0.25)


def test_edges_of_the_reference():
    assert [reference.z_score(1, *who) for who in ((7, "F"), (86, "M"), (40, "O"))] == [None] * 3
    assert [reference.t_category(t) for t in (-1, -1.01, -2.5)] == ["normal", "osteopenia", "osteoporosis"]
    assert reference.z_category(-2).startswith("below")
