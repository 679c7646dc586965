"""Choose the provider, model and API key from the settings. No model is used until the user configures one."""

import re
from dataclasses import dataclass, field, replace

from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import PREFIX, Settings
from memorytalk.errors import Invalid, NoModel

# An SDK is always given a URL. Otherwise it would read one from environment variables meant for the user's agents.
OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_DEFAULT_MODELS = {"anthropic": "claude-haiku-5-5", "openai": "gpt-6-luna"}
PROGRAMS = ("claude", "codex")  # These providers are programs that the user has signed in to, so they need no key.
# When no API provider is named, a key is assumed to be for this provider. That applies to a key in a request, and to
# `OMP_AI_API_KEY`, which is the Open Memory Protocol's setting.
_OMP_DEFAULT_PROVIDER = "anthropic"
_SET_PROVIDER = Phrase(
    "model.set_provider", "Set {}LLM_PROVIDER to claude, codex, anthropic or openai, and restart the server.", PREFIX
)


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    """A model choice names the provider and model to ask, and how to reach them. `seconds` is the timeout."""

    provider: str
    model: str = ""  # If this is empty, `claude` or `codex` uses its own default model.
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    seconds: int

    @property
    def is_official(self) -> bool:
        return self.base_url == OFFICIAL_URLS.get(self.provider)


def is_turned_on(settings: Settings) -> bool:
    """Return whether the user has tried to configure a model, even if `choose` finds the settings incomplete."""
    return any([_provider(settings), settings.text("LLM_API_KEY"), settings.text("LLM_BASE_URL")])


def choose(settings: Settings, provider: str | None = None, api_key: str | None = None) -> ModelChoice:
    """Return the model to ask, or raise `NoModel` if the settings are missing or invalid.

    A request may override `provider` and `api_key`. The configured model, URL and key apply only to the configured
    provider, so that a key is never sent to a different one.
    """
    if provider and provider not in OFFICIAL_URLS:
        raise Invalid(
            Phrase("model.bad_request_provider", "A request's `provider` must be anthropic or openai."),
            hint="Leave it out to use the server's.",
        )
    choice = _configured(settings)
    if api_key and not provider and choice.provider not in OFFICIAL_URLS:
        provider = _OMP_DEFAULT_PROVIDER
    if provider and provider != choice.provider:
        choice = ModelChoice(provider=provider, seconds=choice.seconds)
    if choice.provider in PROGRAMS:
        return ModelChoice(provider=choice.provider, model=choice.model, seconds=choice.seconds)
    if not choice.provider:
        raise NoModel(Phrase("model.not_set_up", "No language model is set up."), hint=_SET_PROVIDER)
    if choice.provider not in OFFICIAL_URLS:
        raise NoModel(
            Phrase("model.unknown_provider", "The server's model provider is not one that it knows."),
            hint=_SET_PROVIDER,
        )
    base_url = choice.base_url or OFFICIAL_URLS[choice.provider]
    return _validated(replace(choice, base_url=base_url, api_key=(api_key or choice.api_key).strip()))


def _provider(settings: Settings) -> str:
    return settings.text("LLM_PROVIDER").lower() or _omp_provider_and_key(settings)[0]


def _omp_provider_and_key(settings: Settings) -> tuple[str, str]:
    """Read `OMP_AI_PROVIDER` and `OMP_AI_API_KEY`, which serve as defaults for our own settings."""
    provider, key = (settings.environment.get(f"OMP_AI_{name}", "").strip() for name in ("PROVIDER", "API_KEY"))
    if key and not provider:
        return _OMP_DEFAULT_PROVIDER, key
    return provider.lower(), key


def _configured(settings: Settings) -> ModelChoice:
    provider = _provider(settings)
    omp_provider, omp_key = _omp_provider_and_key(settings)
    return ModelChoice(
        provider=provider,
        model=settings.text("LLM_MODEL"),
        base_url=settings.text("LLM_BASE_URL").rstrip("/"),
        api_key=settings.text("LLM_API_KEY", omp_key if omp_provider == provider else ""),
        seconds=settings.number("LLM_SECONDS", 120, least=1),
    )


def _validated(choice: ModelChoice) -> ModelChoice:
    """Validate the URL and the key, and fill in the provider's default model."""
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[!-~]*)?", choice.base_url, re.ASCII):
        raise NoModel(
            Phrase("model.bad_url", "{}LLM_BASE_URL is not a plain URL.", PREFIX),
            hint=Phrase("model.bad_url_hint", "Write it like http://localhost:11434/v1."),
        )
    if choice.is_official and not choice.api_key:
        hint = Phrase(
            "model.no_key_hint",
            "Send `api_key`, or start the server with {}LLM_PROVIDER and {}LLM_API_KEY.",
            PREFIX,
            PREFIX,
        )
        raise NoModel(Phrase("model.no_key", "No API key is set for {}.", choice.provider), hint=hint)
    if not re.fullmatch(r"[!-~]*", choice.api_key):
        raise NoModel(
            Phrase("model.bad_key", "The API key holds a space, or a character that is not ASCII."),
            hint=Phrase("model.bad_key_hint", "Copy it again."),
        )
    return replace(choice, model=choice.model or _DEFAULT_MODELS[choice.provider])
