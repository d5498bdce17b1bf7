"""Keeping every expert in use."""

from torch import Tensor


def balance_loss(shares: Tensor, gates: Tensor) -> Tensor:
    """Zero when a batch uses all experts equally; single queries stay free to choose.

    `shares` is the gate's softmax, and `gates` the same after top-k, both [queries, experts].
    The first term is the divergence of the mean share from uniform, which grows without bound
    as an expert starves. Near-equal shares can still leave one expert just below the cut every
    time, so the second term lowers the shares of those that are picked too often, as in Switch
    Transformer. It acts in units of the shares' spread over queries, which decides the picks.
    """
    mean = shares.mean(0)
    picks = (gates > 0).float().mean(0)
    spread = shares.detach().std(0, correction=0).mean() + 1e-2
    crowding = ((picks - picks.mean()) * mean).sum() / spread
    return -(mean * shares.shape[1] + 1e-9).log().mean() + crowding


def entropy(shares: Tensor) -> Tensor:
    """The mean entropy of the queries' shares, in nats."""
    return -shares.xlogy(shares).sum(1).mean()


def imbalance(shares: Tensor, owners: Tensor) -> Tensor:
    """The part of a batch that would have to move, for each pair to get as much as it owns."""
    due = owners.bincount(minlength=shares.shape[1]) / len(owners)
    return (shares.mean(0) - due).abs().sum() / 2
