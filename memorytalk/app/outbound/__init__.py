"""The one check that pushes, pull requests and notifications pass before they leave the home."""
