"""The parts of app.py and growth.py."""
