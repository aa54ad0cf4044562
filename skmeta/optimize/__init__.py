"""Gradient-free optimisers that propose a whole population at a time."""

from skmeta.optimize._base import Optimizer, Search
from skmeta.optimize._de import DifferentialEvolution
from skmeta.optimize._de_pso import DEPSO
from skmeta.optimize._minimize import minimize
from skmeta.optimize._problem import Problem
from skmeta.optimize._pso import ParticleSwarm

__all__ = [
    "DEPSO",
    "DifferentialEvolution",
    "Optimizer",
    "ParticleSwarm",
    "Problem",
    "Search",
    "minimize",
]
