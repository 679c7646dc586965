"""What every part builds on: values, SQL, settings, text, and what runs on a host."""
