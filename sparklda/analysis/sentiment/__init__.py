"""How pleased or displeased each document is."""
