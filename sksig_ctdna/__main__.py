"""``python -m sksig_ctdna``."""

from .cli import main

if __name__ == "__main__":
    main()
