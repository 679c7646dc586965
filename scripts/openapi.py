"""Print the API's OpenAPI document, from which the page's types are generated."""

import json
import tempfile

from memorytalk.app.wiring import Workbench
from memorytalk.base.settings import Settings
from memorytalk.server.http.app import create_app

with tempfile.TemporaryDirectory() as folder:
    settings = Settings({"MEMORY_TALK_HOME": folder, "PATH": "/usr/bin:/bin", "MEMORY_TALK_EMBEDDINGS": "off"})
    with settings.home.locked(), Workbench(settings, "http://127.0.0.1") as bench:
        print(json.dumps(create_app(bench, "127.0.0.1").openapi()))
