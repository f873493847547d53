"""Paths and small files on any file system."""
