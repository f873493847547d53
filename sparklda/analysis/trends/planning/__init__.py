"""What is decided before the sums are taken: the axis, the unit and the confounders."""
