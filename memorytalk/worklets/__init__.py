"""Live places: what a URI opens, and the tmux server in which programs run."""
