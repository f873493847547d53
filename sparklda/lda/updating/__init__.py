"""From one model to the next: matching their words and topics, and finding new subjects."""
