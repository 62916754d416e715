"""`python -m hf_slu`, which `torchrun -m` and `accelerate launch -m` need."""

import sys

from .cli.app import main

if __name__ == "__main__":
    sys.exit(main())
