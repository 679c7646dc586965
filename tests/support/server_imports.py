"""What a forked server finds already imported."""

import gc

import memorytalk.app.wiring
import memorytalk.server.http.app
import memorytalk.server.http.web_server
import memorytalk.server.process  # noqa: F401

gc.freeze()  # A collection in a fork would copy every page that these objects lie on.
