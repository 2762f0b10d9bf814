"""A scripted model on loopback, which speaks the wire format of each host."""

import json
import threading
import uuid
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
FINAL_ANSWER = "That is all."
GEMINI_MODEL = "gemini-2.5-pro"


@dataclass(frozen=True)
class ToolCall:
    name: str
    # Text for a free-form tool, such as Codex's apply_patch.
    arguments: Json | str
    namespace: str | None = None


def responses_stream(call: ToolCall | None) -> list[Json]:
    identifier = uuid.uuid4().hex
    item: Json
    if call is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": FINAL_ANSWER}]}
    else:
        item = {"call_id": f"call_{identifier}", "name": call.name, "namespace": call.namespace}
        if isinstance(call.arguments, str):
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
    return [
        {"type": "response.created", "response": {"id": identifier}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": identifier}},
    ]


def messages_stream(call: ToolCall | None) -> list[Json]:
    identifier = uuid.uuid4().hex
    usage = {"input_tokens": 1, "output_tokens": 1}
    opening: Json = {"type": "text", "text": ""}
    content = {"type": "text_delta", "text": FINAL_ANSWER}
    if call is not None:
        opening = {"type": "tool_use", "id": f"toolu_{identifier}", "name": call.name, "input": {}}
        content = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    message = {"id": identifier, "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": content},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def completions_stream(call: ToolCall | None) -> list[Json]:
    identifier = uuid.uuid4().hex
    delta: Json = {"role": "assistant", "content": FINAL_ANSWER}
    if call is not None:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": f"call_{identifier}", "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    return [
        {"id": identifier, "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}
    ]


def gemini_stream(call: ToolCall | None) -> list[Json]:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": FINAL_ANSWER}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


STREAMS = {
    "/v1/responses": responses_stream,
    "/v1/messages": messages_stream,
    "/v1/chat/completions": completions_stream,
    f"/v1beta/models/{GEMINI_MODEL}:streamGenerateContent": gemini_stream,
}


class ScriptedModel(ThreadingHTTPServer):
    """Makes the calls in `script`, one a request, then answers. It keeps all that it is sent."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.script: list[ToolCall | None] = []
        self.received: list[Json] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Exchange(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        stream = STREAMS.get(self.path.partition("?")[0])
        if stream is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.server.received.append(json.loads(body))
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(self.server.script.pop(0) if self.server.script else None):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if stream is completions_stream:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """Hosts probe for much that is not here, and that is no news."""
