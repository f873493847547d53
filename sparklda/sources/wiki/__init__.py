"""Wikis: dumps, their download, and pages that other programs extracted."""
