"""Choose the forge that serves a hostname, or build the URL at which a person can open a pull request by hand.

A *forge* is a site that hosts repositories, such as GitHub or GitLab.
"""

from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit

from memorytalk.worklets.worktrees.forges.forge import Branch, Forge
from memorytalk.worklets.worktrees.forges.github import GitHub
from memorytalk.worklets.worktrees.forges.gitlab import GitLab


def forge_at(host: str, environment: Mapping[str, str]) -> Forge | None:
    """Return the forge for a host, judging by its name, or else by which installed program is signed in to it."""
    forges = [GitLab(host, environment), GitHub(host, environment)]
    matching_name = [forge for forge in forges if forge.brand in host]
    installed = [forge for forge in matching_name or forges if forge.is_installed()]
    return next((forge for forge in installed if len(matching_name) == 1 or forge.knows_host()), None)


def forge_of(pull_request: str, environment: Mapping[str, str]) -> Forge:
    address = urlsplit(pull_request)
    forge_class = GitLab if "/merge_requests/" in address.path else GitHub
    return forge_class(address.netloc, environment)


def address_to_open(head: Branch, base: Branch) -> str:
    """Return the page that opens a pull request, or the repository's own page on a host that we do not know."""
    source, target = head.repository, base.repository
    if GitLab.brand in source.host:
        branches = {"merge_request[source_branch]": head.name, "merge_request[target_branch]": base.name}
        return f"{source.url}/-/merge_requests/new?{urlencode(branches)}"
    if source.host == "bitbucket.org":
        return f"{source.url}/pull-requests/new?{urlencode({'source': head.name, 'dest': base.name})}"
    if any(brand in source.host for brand in (GitHub.brand, "gitea", "forgejo", "codeberg")):
        name = head.name if source == target else f"{source.owner}:{head.name}"
        return f"{target.url}/compare/{quote(base.name)}...{quote(name, safe='/:')}?expand=1"
    return source.url
