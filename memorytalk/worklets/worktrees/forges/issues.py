"""Read an issue from GitHub or GitLab, and write the line with which a pull request closes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memorytalk.base.masking import sanitized
from memorytalk.base.phrases import Phrase
from memorytalk.base.prompts import AUTOMATIC_PREFIX
from memorytalk.base.remotes import plainly
from memorytalk.base.text import shorten
from memorytalk.base.values.works import ForgeIssue
from memorytalk.errors import Conflict, Invalid, PlatformFailure
from memorytalk.worklets.worktrees.forges.forge import Forge
from memorytalk.worklets.worktrees.forges.github import GitHub
from memorytalk.worklets.worktrees.forges.gitlab import GitLab
from memorytalk.worklets.worktrees.forges.remotes import ForgeRepository

_TITLE_CHARACTERS, _TEXT_CHARACTERS = 256, 8000
_NAME = r"(?!(?:\.\.?|-)/)[\w.-]{1,255}"
# This matches an issue's URL, such as `https://HOST/OWNER/REPO/issues/12`. GitLab's have `/-` before `/issues`.
_URL = re.compile(
    rf"""(?P<url>(?P<scheme>https?)://(?P<host>[a-z0-9][a-z0-9.-]{{0,252}}(?::\d{{1,5}})?)
    /(?P<path>{_NAME}(?:/{_NAME}){{1,20}}?)(?P<dash>/-)?/(?:issues|work_items)/(?P<number>[1-9]\d{{0,11}}))
    /?(?:[?\#]\S*)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_OUR_MARK = re.compile(re.escape(AUTOMATIC_PREFIX), re.IGNORECASE)


@dataclass(frozen=True)
class _Address:
    url: str
    repository: ForgeRepository
    number: int
    # Only GitLab has subgroups, and a dash in its addresses.
    is_gitlab: bool

    @classmethod
    def of(cls, url: str) -> "_Address | None":
        if (found := _URL.fullmatch(url.strip())) is None:
            return None
        host, _, path = plainly(f"{found['host'].lower().removesuffix(':443')}/{found['path']}").partition("/")
        is_gitlab = bool(found["dash"]) or path.count("/") > 1
        return cls(found["url"], ForgeRepository(found["scheme"], host, path), int(found["number"]), is_gitlab)


def read_issue(url: str, environment: Mapping[str, str]) -> ForgeIssue:
    """Fetch an issue, mask its secrets, and truncate its title and text."""
    if (address := _Address.of(url)) is None:
        raise Invalid(
            Phrase("forge.bad_issue_address", "That is not the address of a GitHub or GitLab issue."),
            hint="Give one like https://HOST/OWNER/REPOSITORY/issues/12.",
        )
    forge = _forge_for(address, environment)
    try:
        title, text, current_url = forge.issue(address.repository.path, address.number)
    except (LookupError, TypeError, AttributeError) as error:
        raise PlatformFailure(
            Phrase("forge.no_issue", "`{}` did not answer with an issue.", forge.program), hint="Check the address."
        ) from error
    moved_to = _Address.of(current_url)  # An issue may have been transferred, or its repository renamed.
    text = _cleaned(text)
    return ForgeIssue(
        url=(moved_to or address).url,
        title=shorten(_cleaned(title), _TITLE_CHARACTERS) or f"Issue {address.number}",
        text=text if len(text) <= _TEXT_CHARACTERS else f"{text[:_TEXT_CHARACTERS]}\n[cut short]",
    )


def closing_line(issue: ForgeIssue, target: ForgeRepository) -> str:
    """Return the line that closes the issue from a pull request into `target`.

    An issue on another host cannot be closed that way, so the line only links to it.
    """
    address = _Address.of(issue.url)
    # Ports are ignored, because an SSH remote does not reveal the port of the forge's website.
    if address is None or address.repository.host.partition(":")[0] != target.host.partition(":")[0]:
        return f"Issue: {issue.url}"
    path = address.repository.path
    return f"Closes {'' if path.lower() == target.path else path}#{address.number}"


def _forge_for(address: _Address, environment: Mapping[str, str]) -> Forge:
    """Return the forge for an issue's address, which must be github.com, gitlab.com or a host that the user set up.

    A hostname that merely contains "github" or "gitlab" is not enough: the host may be a stranger's, and `gh` or `glab`
    would send it a token.
    """
    host = address.repository.host
    gitlab, github = GitLab(host, environment), GitHub(host, environment)
    candidates = [gitlab] if address.is_gitlab or host == "gitlab.com" else [github, gitlab]
    for forge in candidates:
        if forge.is_installed() and (host == f"{forge.brand}.com" or forge.knows_host()):
            return forge
    raise Conflict(
        Phrase("forge.not_signed_in", "The server has no `gh` or `glab` that is signed in to {}.", host),
        hint=f"Install one on the server, and run its `auth login` for {host}.",
    )


def _cleaned(text: str) -> str:
    """Mask secrets, and alter the prefix of our own prompts, so that an issue cannot imitate them."""
    return _OUR_MARK.sub("(memory.talk)", sanitized(text))
