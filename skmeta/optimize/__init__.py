"""Gradient-free optimisers that propose a whole population at a time."""

from skmeta.optimize._auto import Auto
from skmeta.optimize._base import Optimizer, Search
from skmeta.optimize._bat import BatAlgorithm
from skmeta.optimize._chaotic_grey_wolf import ChaoticGreyWolf
from skmeta.optimize._cmaes import CMAES
from skmeta.optimize._cobra import COBRA
from skmeta.optimize._cuckoo import CuckooSearch
from skmeta.optimize._de import DifferentialEvolution
from skmeta.optimize._de_pso import DEPSO
from skmeta.optimize._dimensions import Categorical, Integer, Real
from skmeta.optimize._esp import EnforcedSubPopulations
from skmeta.optimize._firefly import Firefly
from skmeta.optimize._fish_school import FishSchool
from skmeta.optimize._ga import GeneticAlgorithm
from skmeta.optimize._grey_wolf import GreyWolf
from skmeta.optimize._lshade import LSHADE
from skmeta.optimize._minimize import minimize
from skmeta.optimize._problem import Problem
from skmeta.optimize._pso import ParticleSwarm
from skmeta.optimize._whale import Whale
from skmeta.optimize._wolf_pack import WolfPack

__all__ = [
    "CMAES",
    "COBRA",
    "DEPSO",
    "LSHADE",
    "Auto",
    "BatAlgorithm",
    "Categorical",
    "ChaoticGreyWolf",
    "CuckooSearch",
    "DifferentialEvolution",
    "EnforcedSubPopulations",
    "Firefly",
    "FishSchool",
    "GeneticAlgorithm",
    "GreyWolf",
    "Integer",
    "Optimizer",
    "ParticleSwarm",
    "Problem",
    "Real",
    "Search",
    "Whale",
    "WolfPack",
    "minimize",
]
