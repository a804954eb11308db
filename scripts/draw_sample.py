"""Draw the bundled sample: python scripts/draw_sample.py [FOLDER]"""

import sys
from pathlib import Path

from sample import write

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / "assets" / "sample"
    write(folder)
    print(f"Drew the sample in {folder}")
