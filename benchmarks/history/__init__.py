"""What history tells an agent, measured on cases from any repository's own commits."""
