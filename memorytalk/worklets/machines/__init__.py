"""Where a worklet runs: tmux here, or on a host through ssh."""
