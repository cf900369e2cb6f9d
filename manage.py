#!/usr/bin/env python
from certo_site.cli import main

if __name__ == "__main__":
    main()
