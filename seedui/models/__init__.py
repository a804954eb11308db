"""Asking a model: endpoints, prompts, calls and runs."""
