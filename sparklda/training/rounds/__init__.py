"""Finishing on several executors: a pass is a round of a map and a sum."""
