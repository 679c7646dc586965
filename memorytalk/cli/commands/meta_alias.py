"""`metas` is a hidden second spelling of the `meta` command."""

from memorytalk.cli.base import Group
from memorytalk.cli.commands.metas import meta

commands = Group(commands=[Group("metas", meta.commands, help=meta.help, hidden=True)])
