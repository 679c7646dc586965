"""Turn a commit's subject back into phrases, so that the page can show history in its reader's language.

Git has each subject in English, as `[layer] verb object`. A subject that a person wrote is returned as it is.
"""

import re

from memorytalk.base.phrases import Phrase, combined, term
from memorytalk.base.stored_phrases import with_phrase

VERBS = (
    *("add", "argue", "change", "confirm", "decide", "delete", "discard", "dispute", "edit", "import", "keep", "link"),
    *("manage", "merge", "move", "position", "rank", "relink", "remove", "revert", "spawn", "supersede", "sync"),
    *("unmanage", "write"),
)
_FIXED_OBJECTS = {
    str(phrase): phrase
    for phrase in (
        Phrase("subject.other_home", "changes from another home"),
        Phrase("subject.held_back", "the files that are held back"),
    )
}


def subject_phrase(subject: str) -> str:
    found = re.fullmatch(r"\[(?P<layer>[\w-]+)\] (?P<verb>\w+)(?: (?P<object>.+))?", subject)
    if not found or found["verb"] not in VERBS:
        return subject
    layer, verb, object_text = term("layer_name", found["layer"]), term("verb", found["verb"]), found["object"]
    if object_text is None:
        return combined("[{}] {}", layer, verb)
    return Phrase("news.commit", "[{}] {} {}", layer, verb, _object(verb, object_text))


def summary_phrase(summary: str) -> str:
    """Return the phrase for a subject that has no `[layer]` prefix."""
    verb, _, rest = summary.partition(" ")
    if verb not in VERBS or not rest:
        return summary
    return Phrase("subject.change", "{} {}", term("verb", verb), _object(verb, rest))


def project_renamed(old: str, new: str) -> Phrase:
    return Phrase("reason.project_renamed", "Project {} is now {}", old, new)


def body_phrase(body: str) -> str:
    """Return a commit's body, with its reason as a phrase if the server wrote that."""
    return with_phrase(body, project_renamed, label="Reason: ")


def _object(verb: str, text: str) -> str:
    match verb, text.split(" "):
        case "revert", _:
            return summary_phrase(text)
        case "import", [count, "files"]:
            return Phrase("subject.files", "{} files", count)
        case "keep" | "discard", [count, "items", "of", work]:
            return Phrase("subject.items", "{} items of {}", count, work)
        case "add" | "change", ["layer", name]:
            return Phrase("subject.layer", "layer {}", name)
    return _FIXED_OBJECTS.get(text, text)
