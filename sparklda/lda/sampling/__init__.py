"""Sketches: short, annealed chains of collapsed Gibbs sampling, combined into one set of topics."""
