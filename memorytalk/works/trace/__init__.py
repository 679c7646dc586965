"""What happened: spans and points, in OpenTelemetry's terms."""
