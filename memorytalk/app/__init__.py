"""The wiring of all parts, and the use cases that need several."""
