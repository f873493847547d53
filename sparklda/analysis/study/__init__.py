"""Which of many models to use."""
