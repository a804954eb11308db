"""Items, and a reader for each form that they come in."""

from seedui.items.item import LETTERS, Credit, Dataset, Item, Picture, ReadOptions, plain_text
from seedui.items.sources import load_items, open_dataset, sample_folder

__all__ = [
    "LETTERS",
    "Credit",
    "Dataset",
    "Item",
    "Picture",
    "ReadOptions",
    "load_items",
    "open_dataset",
    "plain_text",
    "sample_folder",
]
