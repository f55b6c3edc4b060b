"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from samovar.spec.versions import JAVA_RELEASE

JdkOption = Annotated[
    Path | None,
    typer.Option(
        "--jdk",
        metavar="DIR",
        help=f"A JDK {JAVA_RELEASE}. By default the one at JAVA_HOME or on PATH, else conda-forge's, fetched once.",
    ),
]
