"""An example project, written through the API. `scripts/start --demo` puts it in a throwaway home."""
