"""How topics group: the topic tree, and topics that share a name."""
