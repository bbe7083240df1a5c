"""What a running program takes from the system."""

from pathlib import Path

MIB = 1 << 20


def usage(program):
    """Memory is in bytes."""
    folder = Path(f"/proc/{program.process.pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    return {"anonymous": int(status["RssAnon"].split()[0]) * 1024,
            "resident": int(status["VmRSS"].split()[0]) * 1024,
            "descriptors": len(list((folder / "fd").iterdir())),
            "threads": int(status["Threads"])}
