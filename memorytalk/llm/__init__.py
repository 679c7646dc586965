"""Ask a language model for text or JSON, through one interface for every provider."""
