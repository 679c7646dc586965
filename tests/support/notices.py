import json


def split_output(printed):
    """Read a hook's output as the agents do. Return the line for the person, and the rest."""
    if printed.startswith("\0"):
        return tuple(printed.split("\0", 2)[1:])
    if not printed.startswith("{"):
        return "", printed
    first, _, rest = printed.partition("\n")
    if (answer := json.loads(first)).get("type") == "progress":
        return answer["message"], rest
    line = answer.pop("systemMessage", "")
    return line, json.dumps(answer, ensure_ascii=False) if answer else ""
