"""A machine whose server is elsewhere: its hook, and what it sends."""
