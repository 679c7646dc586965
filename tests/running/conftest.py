from tests.works.trace.conftest import chat, place, spans, texts, transcript, work  # noqa: F401
