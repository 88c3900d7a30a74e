#!/usr/bin/env python
from errpara.cli.main import main

if __name__ == "__main__":
    main()
