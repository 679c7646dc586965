"""This package runs on a laptop, a machine whose server is elsewhere. It has the hook, and sends data to the server."""
