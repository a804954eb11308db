"""One reader for each kind of tabular file. `seedui.items.tables` picks among them."""
