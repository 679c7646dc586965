"""Run the server: `python -m memorytalk.server HOST PORT [--detach]`."""

import sys

from memorytalk.server.process import main

sys.exit(main(*sys.argv[1:]))
