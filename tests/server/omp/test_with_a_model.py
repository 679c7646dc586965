from tests.llm.conftest import Endpoint
from tests.server.omp.wire import TURNS, body, refused

FOUND = {"memories": [{"content": "Prefers tabs", "type": "semantic", "tags": ["style"]}]}


def test_what_a_model_finds_is_stored_and_its_failure_is_a_502_except_in_a_handoff(make_instance):
    with Endpoint() as model:
        steps = {"json": FOUND}, {"text": "We chose tabs."}, {"text": "I chose tabs."}, {"status": 400}
        server = make_instance(**model.settings("openai", *steps, MODEL="small", API_KEY="dummy").environment).start()
        transcript = {"transcript": "I like tabs"}
        handoff = {"target_model": "claude", "model": "gemini", "messages": TURNS}
        with server.http(server.client().auth.create_key(tool="editor").token) as omp:
            extracted = body(omp.post("/v1/extract", json=transcript), 201)
            summary = body(omp.post("/v1/compress", json=transcript | {"source_tool": "claude"}), 201)["memory"]
            assert body(omp.post("/v1/handoff", json=handoff))["brief"] == "I chose tabs."
            for path in ("/v1/extract", "/v1/compress"):
                refused(omp.post(path, json=transcript), 502, "ai_error")
            assert "retry payments" in body(omp.post("/v1/handoff", json=handoff))["brief"]
            assert body(omp.get("/v1/export"))["memories"] == [*extracted["memories"], summary]
        model.shutdown()
    assert (extracted["extracted"], extracted["memories"][0]["source"]["tool"]) == (1, "omp-extract")
    assert (summary["content"], summary["type"], summary["source"]["tool"]) == ("We chose tabs.", "episodic", "claude")
