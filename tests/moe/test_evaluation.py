import numpy as np
import pytest

from moe import Labelled, MoeError
from moe.evaluation.metrics import ranks, summarise


def test_ties_and_missing_answers_count_against_the_system():
    scores = np.array([[3, 2, 1], [1, 1, 1], [1, 2, 2], [np.nan, 0, 0], [3, 2, 1]], np.float32)
    assert ranks(scores, [[0], [0], [1, 2], [0], []]).tolist() == [1, 3, 1, 3, 101]


def test_figures_lie_inside_their_intervals():
    figures = summarise(np.array([1, 2, 20, 200] * 25))
    assert {name: figure.value for name, figure in figures.items()} == pytest.approx(
        {"acc@1": 0.25, "acc@10": 0.5, "acc@100": 0.75, "mrr": 0.38875, "median rank": 11}
    )
    # The normal approximation for 100 queries is 0.5 ± 0.098.
    assert (figures["acc@10"].low, figures["acc@10"].high) == pytest.approx((0.4, 0.6), abs=0.02)


def test_labels_match_any_spelling_and_unknown_ones_are_listed(dictionary, write):
    rows = "Description;Term\nбарометр;БАРОМЕТР, -а\nзакон Ома;Ома закон\nсуп;борщ український\n"
    measured = dictionary.evaluate(write(rows, "queries.csv"))
    assert measured.ranks[:2] == [1, 1]
    assert measured.missing == ["борщ український"]
    assert measured.metrics["acc@100"].value == pytest.approx(2 / 3)


def test_unusable_queries_are_refused(dictionary, write):
    with pytest.raises(MoeError, match=r"q.tsv:2: the description is empty"):
        dictionary.evaluate(write("term\tdescription\nмаса\t\n", "q.tsv"))
    with pytest.raises(MoeError, match="none of the queries' terms"):
        dictionary.evaluate([Labelled("борщ український", "суп")])
