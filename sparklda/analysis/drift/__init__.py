"""What changed between snapshots, and whether the new one looks sound."""
