"""Start seedui: `python app.py FLAGS` is `seedui serve FLAGS`."""

import sys

from seedui.cli.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
