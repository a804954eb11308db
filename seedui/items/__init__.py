"""Items, and a reader for each form that they come in."""

from seedui.items.item import LETTERS, Credit, Dataset, Item, Picture, ReadOptions, plain_text

__all__ = ["LETTERS", "Credit", "Dataset", "Item", "Picture", "ReadOptions", "plain_text"]
