"""Texts that say nothing of their own: near copies of another, and placeholders."""
