"""How a work's change is checked, merged and published."""
