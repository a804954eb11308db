"""Asking a model: prompts, the endpoint client, reading the choice, and batch runs."""
