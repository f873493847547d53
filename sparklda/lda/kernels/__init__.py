"""What the compiled loops share: how they are compiled, a vector type, random draws and threads."""
