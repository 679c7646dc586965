"""This package has the actions on a work and its inbox that involve more than the work's own record."""
