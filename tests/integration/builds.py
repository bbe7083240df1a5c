"""Further builds of the project, for the long tests."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import ROOT


def build(folder: Path, compiler: str, flags: str, *targets: str, source: Path = ROOT) -> None:
    """Without link-time optimisation, so that a small change builds quickly."""
    environment = {**os.environ, "CCACHE_BASEDIR": str(source), "CCACHE_NOHASHDIR": "1"}
    if not (folder / "build.ninja").exists():
        subprocess.run(["cmake", "-S", source, "-B", folder, "-G", "Ninja", "--log-level=WARNING",
                        f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS={flags}",
                        "-DCMAKE_BUILD_TYPE=Debug",
                        f"-DCMAKE_C_COMPILER_LAUNCHER={shutil.which('ccache') or ''}",
                        f"-DVX_QUICKJS_PREFIX={ROOT}/build/quickjs/usr"],
                       check=True, stdout=subprocess.DEVNULL, env=environment)
    subprocess.run(["ninja", "--quiet", "-C", str(folder), *targets], check=True, env=environment,
                   stdout=2)
