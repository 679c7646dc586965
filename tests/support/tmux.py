"""Look into a tmux server that a test has started."""

from libtmux import Server


def ask_tmux(socket, *arguments):
    """Run a command on the server at this socket's path, and return what it prints."""
    return "".join(f"{line}\n" for line in Server(socket_path=socket).cmd("-u", *arguments).stdout)
