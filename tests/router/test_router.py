import pytest
import torch

from moe.training.router_loop import Shortlists, fit_router
from router.balance import balance_loss, entropy
from router.config import RouterConfig
from router.fusion import FUSIONS
from router.gate import encoder_layer
from router.router import standardise
from router.starting import starting_router

EXPERTS, QUERIES = 3, 300


def new_router(**settings):
    torch.manual_seed(0)
    return starting_router(RouterConfig(**settings), 20, [[0.5, 0.5]] * EXPERTS)


def specialists(useful):
    """Query i starts with a token that names `useful[i]`, the only expert to know its answer."""
    generator = torch.Generator().manual_seed(0)
    tokens = torch.randint(5, 20, (QUERIES, 6), generator=generator)
    tokens[:, 0] = useful + 1
    channels = torch.randn(QUERIES, EXPERTS, 2, 30, generator=generator)
    channels[torch.arange(QUERIES), useful, :, 0] += 3
    likeness = (torch.rand(QUERIES, generator=generator) < 0.2).float()
    popularity = torch.zeros(QUERIES, 30)
    return Shortlists(tokens, likeness, channels.flatten(1, 2), popularity, ["typed"] * QUERIES)


def fitted(lists, **settings):
    router = new_router(steps=120, learning_rate=0.01, **settings)
    fit_router(router, lists, lambda *_: None)
    return router.trainable()


@pytest.mark.parametrize("top_k", [None, 1])
@pytest.mark.parametrize("fusion", FUSIONS)
def test_retrieval_alone_gives_gradient_to_the_whole_gate(fusion, top_k):
    router, lists = (
        new_router(fusion=fusion, top_k=top_k).trainable(),
        specialists(torch.arange(QUERIES) % 3),
    )
    logits, _ = router(
        lists.channels, router.route(lists.tokens, lists.likeness)[1], lists.popularity
    )
    (-logits.log_softmax(1)[:, 0].mean()).backward()
    assert all(p.grad.abs().max() > 1e-7 for key, p in router.weights.items() if "gate" in key)


@pytest.mark.parametrize("fusion", FUSIONS)
def test_the_gate_learns_to_depend_on_the_query(fusion):
    useful = torch.arange(QUERIES) % EXPERTS
    lists = specialists(useful)
    _, gates = fitted(lists, fusion=fusion, anchor=10).route(lists.tokens, lists.likeness)
    assert (gates.argmax(1) == useful).float().mean() > 0.95


@pytest.mark.parametrize("top_k", [None, 2])
def test_only_the_balance_loss_keeps_weak_experts_from_starving(top_k):
    lists = specialists(torch.zeros(QUERIES, dtype=torch.long))
    starved = (
        fitted(lists, anchor=10, balance=0, top_k=top_k)
        .route(lists.tokens, lists.likeness)[1]
        .mean(0)
    )
    balanced = fitted(lists, anchor=10, top_k=top_k).route(lists.tokens, lists.likeness)[1].mean(0)
    assert starved.min() < 0.05
    assert balanced.min() > 0.1
    assert balanced.argmax() == 0


def test_balance_allows_each_query_its_own_expert():
    chosen = torch.eye(EXPERTS)
    assert balance_loss(chosen, chosen) == pytest.approx(0, abs=1e-6)
    assert balance_loss(chosen[[0, 0, 1]], chosen[[0, 0, 1]]) > 1
    assert entropy(chosen) == 0


@pytest.mark.parametrize("fusion", FUSIONS)
def test_an_expert_that_is_not_picked_has_no_effect(fusion):
    lists = specialists(torch.arange(QUERIES) % EXPERTS)
    router = fitted(lists, fusion=fusion, anchor=0)
    gates = torch.tensor([[0.7, 0.3, 0.0]]).expand(QUERIES, -1)
    silenced = lists.channels.clone()
    silenced[:, 4:] = 0
    assert torch.allclose(router.fusion(lists.channels, gates), router.fusion(silenced, gates))
    doubled = router.fusion(2 * lists.channels, gates)
    linear = torch.allclose(doubled, 2 * router.fusion(lists.channels, gates), atol=1e-4)
    assert linear == (fusion == "concat")


@pytest.mark.parametrize("fusion", FUSIONS)
def test_numpy_answers_as_torch_trained(fusion):
    lists = specialists(torch.arange(QUERIES) % EXPERTS)
    router = new_router(fusion=fusion, top_k=2, steps=20, anchor=0)
    fit_router(router, lists, lambda *_: None)
    inputs = lists.tokens, lists.likeness, lists.channels, lists.popularity
    ours, theirs = (
        own(channels, own.route(tokens, likeness)[1], popularity)[0]
        for own, (tokens, likeness, channels, popularity) in (
            (router, [own.numpy() for own in inputs]),
            (router.trainable(), inputs),
        )
    )
    torch.testing.assert_close(torch.from_numpy(ours), theirs, atol=1e-4, rtol=0)


def test_the_gate_s_layer_agrees_with_torch_s_own():
    layer = torch.nn.TransformerEncoderLayer(16, 4, 32, 0.0, batch_first=True, norm_first=True)
    for own in layer.parameters():
        torch.nn.init.normal_(own, std=0.5)
    states, present = torch.randn(2, 5, 16), torch.arange(5) < torch.tensor([[3], [5]])
    ours = encoder_layer(layer.state_dict(), "", states, present)
    torch.testing.assert_close(
        ours, layer(states, src_key_padding_mask=~present), atol=1e-4, rtol=0
    )


def test_padding_does_not_change_a_gate():
    router = new_router().trainable()
    padded = router.route(torch.tensor([[3, 4, 0, 0], [5, 6, 7, 8]]), torch.zeros(2))[0][0]
    assert torch.allclose(
        padded, router.route(torch.tensor([[3, 4]]), torch.zeros(1))[0][0], atol=1e-6
    )


def test_a_channel_with_nothing_to_say_stays_silent():
    assert not standardise(torch.ones(2, 3, 5)).any()
