"""Files that are one document each, or a list of them: a library reads each kind."""
