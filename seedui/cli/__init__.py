"""The `seedui` command: one module for each of its commands."""
