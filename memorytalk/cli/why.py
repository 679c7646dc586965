from memorytalk.cli.base import Group

commands = Group()
