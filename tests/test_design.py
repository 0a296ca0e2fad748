import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from speechacts import datasets, design, stimuli


def test_information_matches_the_binomial_closed_form():
    alpha = 1.5
    p = (1 + 2**alpha) / (2 + 2**alpha)
    slope = np.log(2) * 2**alpha / (2 + 2**alpha) ** 2
    found = design.information([design.trials("paper")["typical"]], ["alpha"], alpha=alpha)
    assert found.item() == pytest.approx(slope**2 / (p * (1 - p)))


def test_simulated_people_follow_the_closed_form():
    choices = design.simulate("paper", 5000, alpha=1, hardness=np.log(3), salience=2, lapse=0.3)
    seen = choices.query("condition == 'nonce1'").choice.value_counts().sort_index()
    assert stats.chisquare(seen, 5000 * (0.7 * np.array([0, 0.8, 0.2]) + 0.1)).pvalue > 0.01


def test_people_who_differ_answer_more_alike_within_than_between():
    def variance_of_totals(spread):
        choices = design.simulate("improved", 2000, alpha=2, salience=2, spread=spread)
        return (choices.choice == "r3").groupby(choices.participant).sum().var()

    assert variance_of_totals(1.5) > 1.1 * variance_of_totals(0)


def test_the_contrast_is_a_paired_t_interval_with_two_made_up_people():
    picks = {"typical": ["r2", "r2", "r3", "r2"] * 5, "nonce1": ["r3", "r2", "r3", "r1"] * 5}
    choices = pd.DataFrame(picks).rename_axis("participant").reset_index()
    choices = choices.melt("participant", var_name="condition", value_name="choice")
    margin = stats.t.ppf(0.975, 19) * stats.tstd([-2, 0, 0, -1] * 5 + [-1, 1]) / 20**0.5
    assert design.contrast(choices).tolist() == pytest.approx(
        [-0.75, -0.75 - margin, -0.75 + margin]
    )
    with pytest.raises(ValueError, match="1 participants lack"):
        design.contrast(choices[1:])


@pytest.mark.parametrize("theme", stimuli.BODIES)
def test_every_display_draws_and_names_no_feature(theme):
    for name in ["paper", "improved"]:
        for display in datasets.displays(name).values():
            picture = stimuli.scene(display, theme)
            assert len(ElementTree.fromstring(picture)) == 3
            assert not re.search("nonce|hat|scarf", picture)


def test_nonce_shapes_are_seeded_and_distinct():
    shapes = [stimuli.feature(name, seed) for name in ["nonce1", "nonce2"] for seed in range(50)]
    assert len(set(shapes)) == 100 and shapes[0] == stimuli.feature("nonce1", 0)
    assert np.array_equal(stimuli.outline(1, strangeness=0), stimuli.outline(2, strangeness=0))


def test_a_label_stays_text_in_a_picture():
    picture = ElementTree.fromstring(stimuli.scene({"<b> & co": []}))
    assert "".join(picture.itertext()) == "<b> & co"


def test_information_takes_a_design_whole_and_names_what_is_unknown():
    shown = design.trials("paper")
    as_list = design.information(list(shown.values()), ["alpha"])
    assert np.array_equal(design.information(shown, ["alpha"]), as_list)
    with pytest.raises(ValueError, match="alfa"):
        design.information(shown, ["alfa"])
    with pytest.raises(ValueError, match="no utterance 'cap'"):
        design.information([(shown["typical"][0], "cap")], ["alpha"])
