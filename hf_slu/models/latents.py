"""The Dirichlet latent variable of Gao et al., and the settings of the models that have one."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import Dirichlet, Gamma, kl_divergence

from .configuration import SLUConfig

_MIN_CONCENTRATION = 1e-2  # below this, samples underflow


class VariationalConfig(SLUConfig):
    """The common settings, and these.

    Args:
        latent: "dirichlet" samples exactly and uses the exact KL. "inverse_cdf" is the paper's
            approximate sampler with the KL of independent Gammas. None has no latent variable.
        latent_size: The Dirichlet's dimensions.
        prior: The prior's concentration on each of them.
        kl_weight: The weight of the KL term once annealing has ended.
        kl_annealing: The share of training over which that weight rises from 0.
    """

    latent: str | None = "dirichlet"
    latent_size: int = 100
    prior: float = 0.99
    kl_weight: float = 0.1
    kl_annealing: float = 0.5

    def __post_init__(self, **kwargs: Any) -> None:
        self.check_choice("latent", "dirichlet", "inverse_cdf", None)
        super().__post_init__(**kwargs)

    def kl_weight_at(self, progress: float) -> float:
        return self.kl_weight * (min(1, progress / self.kl_annealing) if self.kl_annealing else 1)


class Draw(NamedTuple):
    code: Tensor  # the point on the simplex, scaled for a decoder to read
    kl: Tensor  # to the prior


class DirichletLatent(nn.Module):
    """A softplus layer gives the posterior's concentrations. All of it runs in float32, as bf16 has no sampler."""

    def __init__(self, config: VariationalConfig, input_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, config.latent_size)
        self.prior = config.prior
        self.exact = config.latent == "dirichlet"

    def concentration(self, states: Tensor) -> Tensor:
        # A posterior tells something only at concentrations of ten or so, far beyond an LSTM's range.
        return nn.functional.softplus(8 * self.linear(states).float()) + _MIN_CONCENTRATION

    def sample(self, concentration: Tensor) -> Tensor:
        if self.exact:
            return Dirichlet(concentration, validate_args=False).rsample()
        # A Gamma's inverse CDF is near (u * a * Gamma(a)) ** (1 / a) for small a. Softmax normalizes its logarithm.
        uniform = torch.rand_like(concentration).clamp(min=1e-12)
        return ((uniform.log() + torch.lgamma(concentration + 1)) / concentration).softmax(-1)

    def kl(self, concentration: Tensor) -> Tensor:
        pair = (concentration, torch.full_like(concentration, self.prior))
        if self.exact:
            return kl_divergence(*(Dirichlet(one, validate_args=False) for one in pair))
        return kl_divergence(*(Gamma(one, torch.ones_like(one), validate_args=False) for one in pair)).sum(-1)

    def forward(self, states: Tensor, sample: bool) -> Draw:
        """Draw from the posterior or, without `sample`, take its mean."""
        concentration = self.concentration(states)
        point = self.sample(concentration) if sample else concentration / concentration.sum(-1, keepdim=True)
        # The root evens out a few large coordinates and many small ones.
        code = nn.functional.layer_norm((point + 1e-4).sqrt(), point.shape[-1:])
        return Draw(code.to(states.dtype), self.kl(concentration))
