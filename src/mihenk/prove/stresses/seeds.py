"""Randomness. Every run of every stress has a new seed; these runs have nothing else."""

import itertools

from mihenk.prove.stresses.stress import Stress
from mihenk.runners.model import PLAIN

STRESS = Stress("seeds", ("unseeded-random",), itertools.repeat(PLAIN), enough=30)
