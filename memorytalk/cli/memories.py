from memorytalk.cli.base import Group

commands = Group()
work_commands = Group()
