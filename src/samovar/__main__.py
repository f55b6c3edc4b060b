"""`python -m samovar` is the `samovar` command."""

from samovar.cli.main import main

main()
