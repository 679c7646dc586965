"""These tests are short by default. `FUZZ_EFFORT=50` tries fifty times as much, and `FUZZ_SEED` other examples."""

import os

EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
