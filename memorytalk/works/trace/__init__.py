"""Record what happened in works and conversations, as rounds and as OpenTelemetry-style spans and points."""
