"""People at work: who may join, what they answer and have seen, and the owner's say over them."""
