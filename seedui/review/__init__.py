"""The owner's work on answers: which keys to doubt, rulings on them, and errata to share."""
