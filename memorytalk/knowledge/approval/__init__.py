"""Who settles what: an agent's writes are unreviewed, and its changes to what is settled are proposals."""
