"""The actions on a work, and on its inbox, that involve more than the work's own record."""
