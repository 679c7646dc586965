"""Send one notification, and print the reason if that fails.

This runs as a subprocess, so that it can be killed on a timeout and no library can write the URL to our log.
"""

import os
import re
import sys
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

import apprise
import httpx

_TITLE = "memory.talk"
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Post:
    url: str
    body: dict[str, Any]
    # These are the fields in which the service reports a refusal despite a status of 200.
    error_fields: tuple[str, ...] = ("errcode",)


def main(url: str, text: str) -> int:
    """Send the text to the URL and return an exit code. With no text, only check that the URL is usable."""
    service = service_for(url)
    if post := post_for(url, text, service):
        refusal = _send(post) if text else None
        print(refusal or "")
        return int(refusal is not None)
    sender = apprise.Apprise(service)
    return 0 if service and (not text or sender.notify(text, _TITLE, body_format=apprise.NotifyFormat.TEXT)) else 1


def service_for(url: str) -> Any:
    """Return Apprise's sender for the URL, if it has one. Discord's `thread_id` is renamed to what Apprise expects."""
    return apprise.Apprise.instantiate(re.sub(r"(?<=[?&])thread_id=", "thread=", url))


def post_for(url: str, text: str, service: Any) -> Post | None:
    """Return the HTTP request to make ourselves, or None to let Apprise's `service` send the message.

    We bypass Apprise where it falls short. It drops the query string of a webhook that it does not know, it does not
    recognise the webhook URLs that Feishu and DingTalk hand out, and it takes a refusal from DingTalk or WeCom for
    success.
    """
    titled_text = f"{_TITLE}\n{text}"
    address = urlsplit(url)
    text_body = {"msgtype": "text", "text": {"content": titled_text}}
    if service and address.scheme == "dingtalk":
        signature = dict(zip(("timestamp", "sign"), service.get_signature(), strict=True)) if service.secret else {}
        signed_url = "&".join(
            filter(None, [service.notify_url.format(token=service.token), urlencode(signature, safe="%")])
        )
        return Post(signed_url, text_body | {"at": {"atMobiles": service.targets}})
    if service and address.scheme == "wecombot":
        return Post(service.api_url, text_body)
    # Reading `port` also validates it: an invalid port raises `ValueError`.
    if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
        return None
    if "/open-apis/bot/v2/hook/" in address.path:  # Feishu and Lark, which may be self-hosted.
        return Post(url, {"msg_type": "text", "content": {"text": titled_text}}, error_fields=("code", "StatusCode"))
    if address.path.rstrip("/").endswith(("/robot/send", "/cgi-bin/webhook/send")):  # DingTalk and WeCom.
        return Post(url, text_body)
    # Mattermost and others that follow Slack's format read `text`.
    generic_body = {"version": "1.0", "title": _TITLE, "message": text, "text": text, "attachments": [], "type": "info"}
    return None if service else Post(url, generic_body)


def _send(post: Post) -> str | None:
    """Make the request. Return None if the message arrived, and otherwise the service's error, which may be empty."""
    response = httpx.post(post.url, json=post.body, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
    # Most redirects turn the request into a GET, which has no message.
    if not response.is_success or response.request.method != "POST":
        return f"HTTP {(response.history[0] if response.is_success else response).status_code}"
    try:
        answer = dict(response.json())
    except (ValueError, TypeError):
        return None
    codes = [str(answer[name]) for name in post.error_fields if answer.get(name) not in (None, 0, "0")]
    if not codes and answer.get("ok") is not False:
        return None
    error_text = " ".join([*codes, *(str(answer[name]) for name in ("errmsg", "msg", "error") if name in answer)])
    for part in re.findall(r"[\w-]{6,}", post.url):  # The service's error may repeat the URL's token.
        error_text = error_text.replace(part, "…")
    return error_text


if __name__ == "__main__":
    sys.exit(main(os.environ["NOTIFY_URL"], os.environ["NOTIFY_BODY"]))
