"""Finishing: passes of collapsed variational inference over the full text, from a sketch's counts."""
