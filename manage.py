#!/usr/bin/env python3
from digest.cli import main

if __name__ == "__main__":
    main()
