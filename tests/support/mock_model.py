"""A scripted model that speaks Anthropic Messages, OpenAI Responses, Chat Completions and Gemini's API.

`rules` maps a phrase in the user's prompt to the steps of one turn; each tool result moves the turn on by a step.
A step has `text`, `shell` (a command), `tool` and `input`, `json` (a structured answer), `status` (an HTTP error) or
`hold` (an event to wait for). It may have `tokens`, the size of the prompt that the answer reports.
"""

import json
import re
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DEFAULT_STEP = {"text": "Mock reply. 好的。"}
SHELL_TOOLS = {
    "Bash": "command",
    "exec_command": "cmd",
    "shell_command": "command",
    "bash": "command",
    "run_shell_command": "command",
}


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:20]


def history(body):
    """Flatten any of the formats to (kind, text): user, assistant or result."""
    for item in body.get("contents") or []:
        for part in item["parts"]:
            if "functionResponse" in part:
                yield "result", ""
            elif "text" in part:
                yield "assistant" if item["role"] == "model" else "user", part["text"]
    for item in body.get("messages") or body.get("input") or []:
        role, content = item.get("role"), item.get("content") or []
        if role == "tool" or item.get("type", "").endswith("_output"):
            yield "result", ""
        elif role in ("user", "assistant"):
            for block in [{"text": content}] if isinstance(content, str) else content:
                if block.get("type") == "tool_result":
                    yield "result", ""
                elif "text" in block:
                    yield role, block["text"]


def pick_step(rules, body):
    """Find the newest prompt that names a rule; a finished turn gets the default."""
    results = 0
    later = None
    for kind, text in reversed(list(history(body))):
        if kind == "result":
            results += 1
        elif kind == "assistant" and later != "result":
            break
        elif kind == "user":
            for phrase, steps in rules.items():
                if phrase in text:
                    return steps[results] if results < len(steps) else DEFAULT_STEP
        later = kind
    return DEFAULT_STEP


def offered_tools(body):
    """Yield (namespace, name) for each tool; Codex groups some in namespaces."""
    tools = list(body.get("tools") or [])
    for item in body.get("input") or []:
        tools += item.get("tools") or []
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from ((tool["name"], inner["name"]) for inner in tool["tools"])
        elif "functionDeclarations" in tool:
            yield from ((None, inner["name"]) for inner in tool["functionDeclarations"])
        else:
            yield None, tool.get("function", tool).get("name", "")


def _plain(name):
    """Each agent joins a server's name to its tool's in its own way."""
    return re.sub("[-_]+", "_", name)


def plan(step, body):
    """Return (text, call), where call is (namespace, name, arguments) or None."""
    text, args = step.get("text", ""), step.get("input", {})
    for space, name in offered_tools(body):
        if "shell" in step and name in SHELL_TOOLS:
            return text, (
                space,
                name,
                {SHELL_TOOLS[name]: step["shell"], **({"description": "Run"} if name == "bash" else {}), **args},
            )
        if "tool" in step and _plain(f"{space}__{name}").endswith(_plain(step["tool"]).removeprefix("mcp_")):
            return text, (space, name, args)
        if "json" in step and name == "StructuredOutput":
            return text, (space, name, step["json"])
    for space, name in offered_tools(body):
        if name == "exec" and ("shell" in step or "tool" in step):
            # Codex code mode: one free-form tool whose input is JavaScript.
            if "shell" in step:
                target, args = "exec_command", {"cmd": step["shell"], **args}
            else:
                target = step["tool"]
            return text, (space, name, f"text(await tools.{target}({json.dumps(args, ensure_ascii=False)}));")
    if "json" in step:
        return json.dumps(step["json"], ensure_ascii=False), None
    if "shell" in step or "tool" in step:
        return "Mock: that tool was not offered.", None
    return text, None


def messages_events(body, text, call, tokens):
    blocks = []
    if text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": text}]))
    if call:
        blocks.append(
            (
                {"type": "tool_use", "id": new_id("toolu_"), "name": call[1], "input": {}},
                [{"type": "input_json_delta", "partial_json": json.dumps(call[2])}],
            )
        )
    yield {
        "type": "message_start",
        "message": {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {
                "input_tokens": tokens - 40,
                "cache_read_input_tokens": 40,
                "cache_creation_input_tokens": 0,
                "output_tokens": 1,
            },
        },
    }
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 20},
        "delta": {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None},
    }
    yield {"type": "message_stop"}


def responses_events(body, text, call, tokens):
    response_id, items = new_id("resp_"), []
    if text:
        items.append(
            {
                "type": "message",
                "id": new_id("msg_"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": text}],
            }
        )
    if call:
        space, name, args = call
        if isinstance(args, str):
            item = {"type": "custom_tool_call", "id": new_id("ctc_"), "input": args}
        else:
            item = {"type": "function_call", "id": new_id("fc_"), "arguments": json.dumps(args, ensure_ascii=False)}
        items.append({**item, "call_id": new_id("call_"), "name": name, **({"namespace": space} if space else {})})
    yield {"type": "response.created", "response": {"id": response_id}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {
        "type": "response.completed",
        "response": {
            "id": response_id,
            "usage": {
                "input_tokens": tokens,
                "input_tokens_details": {"cached_tokens": 40},
                "output_tokens": 20,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": tokens + 20,
            },
        },
    }


def chat_events(body, text, call, tokens):
    head = {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": body["model"],
    }
    deltas = [{"role": "assistant"}]
    if text:
        deltas.append({"content": text})
    if call:
        deltas.append(
            {
                "tool_calls": [
                    {
                        "index": 0,
                        "id": new_id("call_"),
                        "type": "function",
                        "function": {"name": call[1], "arguments": json.dumps(call[2])},
                    }
                ]
            }
        )
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {
        **head,
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}],
        "usage": {
            "prompt_tokens": tokens,
            "prompt_tokens_details": {"cached_tokens": 40},
            "completion_tokens": 20,
            "total_tokens": tokens + 20,
        },
    }


def gemini_events(body, text, call, tokens):
    parts = [{"text": text}] if text else []
    if call:
        parts.append({"functionCall": {"id": new_id("call_"), "name": call[1], "args": call[2]}})
    yield {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "cachedContentTokenCount": 40,
            "candidatesTokenCount": 20,
            "totalTokenCount": tokens + 20,
        },
    }


PROTOCOLS = {
    "/v1/messages": messages_events,
    "/v1/responses": responses_events,
    "/v1/chat/completions": chat_events,
    "streamGenerateContent": gemini_events,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        body, path = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.path.partition("?")[0]
        path = path.rpartition(":")[2]  # Gemini's has the model's name, and then the method.
        if path == "generateContent":  # It asks for a summary.
            return self.answer(200, next(gemini_events(body, "<state_snapshot>A summary.</state_snapshot>", None, 120)))
        if path not in PROTOCOLS:
            return self.answer(200, {"input_tokens": 120})
        if any(offered_tools(body)):  # The others ask for a title or a summary.
            self.server.requests.append(json.dumps(body, ensure_ascii=False))
        step = pick_step(self.server.rules, body)
        if "hold" in step:
            step["hold"].wait(60)
        self.server.before_reply()
        with suppress(ConnectionError):  # The turn was interrupted.
            if "status" in step or not (body.get("stream") or "contents" in body):
                error = {"type": "invalid_request_error", "message": "mock failure"}
                return self.answer(step.get("status", 400), {"type": "error", "error": error})
            self.stream(path, PROTOCOLS[path](body, *plan(step, body), step.get("tokens", 120)))
        return None

    def stream(self, path, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if path == "/v1/chat/completions":
            self.wfile.write(b"data: [DONE]\n\n")


class MockModel(ThreadingHTTPServer):
    def __init__(self, before_reply=lambda: None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.before_reply = before_reply
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rules, self.requests = {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()
