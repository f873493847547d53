"""How topics group: into subjects by the tree of topics, and into themes by their names."""
