"""This package deals with running agents: it starts them, answers their hooks, watches them and types into them."""
