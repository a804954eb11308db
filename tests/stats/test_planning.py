from dataclasses import astuple, replace

import numpy as np
import pytest

from scripts.simulations import intervals as simulation
from seedui.stats import planning
from seedui.study.planning.designs import Goal


def test_assumed_spread_matches_a_large_simulated_pilot():
    rng = np.random.default_rng(0)
    layout = simulation.free_layout([300] * 1000, 8000, rng)
    scores, _ = simulation.Answerer(planning.USUAL, rng).scores(layout)
    found = planning.pilot_spread(scores, layout.person, layout.item, layout.image)
    assert astuple(found) == pytest.approx(astuple(planning.assumed_spread()), rel=0.15)


def test_pilot_of_varied_people_moves_the_spread_away_from_the_assumption():
    rng = np.random.default_rng(0)
    layout = simulation.free_layout([60] * 40, 600, rng)
    scores, _ = simulation.Answerer(replace(planning.USUAL, person_sd=2.5), rng).scores(layout)
    found = planning.pilot_spread(scores, layout.person, layout.item, layout.image)
    assert found.person > 3 * planning.assumed_spread().person


@pytest.mark.parametrize("score", [0, 1])
def test_pilot_with_no_variation_claims_no_certainty(score):
    found = planning.pilot_spread([score] * 100, np.arange(100) // 20, range(100), range(100))
    assert 0 < found.mean < 1
    assert sum(astuple(found)[1:]) > 0


@pytest.mark.parametrize(
    "goal", [Goal(precision=10, items_each=60), Goal(precision=4, answers_per_item=3), Goal(gap=8)]
)
def test_studies_of_the_planned_size_keep_the_promise(goal):
    option = simulation.planned(goal, planning.assumed_spread())
    widths, power = simulation.outcome(option, planning.USUAL, 300, np.random.default_rng(0))
    assert np.median(widths) == pytest.approx(option.half_width, rel=0.15)
    assert power == pytest.approx(0.8, abs=0.1)


def test_intervals_cover_with_unequal_workloads_where_pooled_wilson_does_not():
    design = simulation.DESIGNS["10 people, 10 to 500 answers each"]
    pooled, baseline, gap, _ = simulation.coverage(*design, runs=400, seed=0)
    assert pooled < 0.6
    assert min(baseline, gap) >= 0.93
