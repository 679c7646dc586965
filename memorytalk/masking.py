def mask(text: str) -> str:
    return text
