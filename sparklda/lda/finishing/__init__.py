"""Finishing: passes of batch variational inference over the full text, from a sketch's counts."""
