"""Run worklets' programs in tmux, on the server's own machine or on a host over SSH."""
