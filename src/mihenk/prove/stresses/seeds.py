"""Randomness. Every run of every stress has a new seed; these runs have nothing else."""

import itertools

from mihenk.prove.model import PLAIN
from mihenk.prove.stresses.stress import Stress

STRESS = Stress("seeds", ("unseeded-random",), itertools.repeat(PLAIN), enough=30)
