"""Documents on a topic, or like a document or a text."""
