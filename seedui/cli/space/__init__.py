"""Putting the app on a Hugging Face Space: what goes where, and the calls that put it there."""
