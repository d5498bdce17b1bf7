import pytest
import torch

from router.balance import imbalance
from router.config import SwitchConfig
from router.switch import Switch


def test_a_query_goes_to_the_pair_that_uses_its_words_most_for_its_size():
    counts = torch.tensor([[[5.0, 10, 0]], [[0, 1, 0]]])
    logits = Switch.starting(SwitchConfig(), 3).trainable()(
        counts, torch.ones(2, 1), torch.tensor([100.0, 1000, 100])
    )
    assert logits.argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("settings", "picked"),
    [
        ({"top_k": 1}, [0]),
        ({"top_k": 2}, [0, 2]),
        ({"top_k": 9}, [0, 1, 2]),
        ({"top_k": 9, "least_share": 0}, [0, 1, 2, 3]),
        ({"top_k": 9, "least_share": 1}, [0]),
    ],
)
def test_the_best_pairs_run_unless_they_have_no_chance(settings, picked):
    logits = torch.tensor([[0.6, 0.1, 0.299, 0.001, 0]]).log()
    assert (
        Switch.starting(SwitchConfig(**settings), 5).pick(logits)[0].nonzero()[:, 0].tolist()
        == picked
    )


def test_imbalance_is_the_share_that_goes_astray():
    owners = torch.tensor([0, 0, 0, 1])
    assert imbalance(torch.eye(3)[owners], owners) == 0
    assert imbalance(torch.eye(3)[[0, 0, 0, 0]], owners) == 0.25
