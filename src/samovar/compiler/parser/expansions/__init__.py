"""Library methods that become graph nodes. Importing this fills the table."""

from samovar.compiler.parser.expansions import arrays, classes, numbers, runtime
from samovar.compiler.parser.expansions.table import DECLINED, EXPANSIONS

__all__ = ["DECLINED", "EXPANSIONS", "arrays", "classes", "numbers", "runtime"]
