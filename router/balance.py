"""Keeping every expert in use."""

from torch import Tensor


def balance_loss(shares: Tensor, gates: Tensor) -> Tensor:
    """Zero when a batch uses all experts equally; single queries stay free to choose.

    `shares` is the gate's softmax, and `gates` the same after top-k, both [queries, experts].
    The first term is the divergence of the mean share from uniform, which grows without bound
    as an expert starves. The second is Switch Transformer's, on the picks themselves.
    """
    experts = shares.shape[1]
    mean = shares.mean(0)
    picks = (gates > 0).float().mean(0)
    return -(mean * experts + 1e-9).log().mean() + experts * (picks / picks.sum() * mean).sum() - 1


def entropy(shares: Tensor) -> Tensor:
    """The mean entropy of the queries' shares, in nats."""
    return -shares.xlogy(shares).sum(1).mean()
