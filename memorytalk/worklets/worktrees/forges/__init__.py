"""Push to a repository's remotes, and use pull requests and issues through the user's own `gh` or `glab`.

A *forge* is a site that hosts repositories, such as GitHub or GitLab.
"""
