"""One small interface to a language model, whoever serves it."""
