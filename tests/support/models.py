"""A small real embedding model, downloaded once and kept between runs."""

import os

from tests.support import ROOT

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"
MODELS = ROOT / ".tools" / "models"


def network_variables():
    """What a download needs from the developer's environment."""
    certificates = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith("HF_HUB_") or name.upper().endswith("_PROXY") or name in ("HF_ENDPOINT", *certificates)
    }


def model_variables(model=SMALL_MODEL):
    """Return the environment variables that give an instance a real embedding model.

    Pass them to `make_instance` in a test marked `installs`. A test with no server must call `embedder.maintain()`.
    """
    return {"MEMORY_TALK_EMBEDDINGS": model, "MEMORY_TALK_MODELS": str(MODELS), **network_variables()}
