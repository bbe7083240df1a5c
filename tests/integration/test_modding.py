"""The guides in docs/modding, followed as a reader would."""

import os
import re
import subprocess

from harness import BIN, PATIENCE, ROOT, SANITIZER_REPORT, Daemon

# A block of code, with the file's name if the line before gives one.
BLOCK = re.compile(r"^(?:`([\w./]+)`:\n\n)?```(\w+)\n(.*?)^```$", re.M | re.S)


def shell(folder, command, server=""):
    result = subprocess.run(command, shell=True, cwd=folder, text=True, timeout=PATIENCE,
                            env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}",
                                 "SERVER": server},
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert not SANITIZER_REPORT.search(result.stdout), result.stdout
    return result


def follow_transcript(folder, transcript, server):
    """A command must print what the page shows, where ... stands for any text."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", transcript, re.M):
        result = shell(folder, command, server)
        if shown:
            pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
            assert re.fullmatch(pattern, result.stdout.strip(), re.S), (command, result.stdout)
        else:
            assert result.returncode == 0, (command, result.stdout)


def follow_page(lab, file):
    page = (ROOT / "docs/modding" / file).read_text()
    folder = lab.user_dir
    folder.mkdir()
    [options] = re.findall(r"^voxeld --user-dir \. --bind 127\.0\.0\.1 (.*) &$", page, re.M)
    daemon = lab.start(Daemon, folder, *options.split()).ready()
    for name, language, text in BLOCK.findall(page):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        elif language == "console":
            follow_transcript(folder, text, daemon.address)
        else:
            assert language == "sh", f"this example is never run:\n{text}"
    daemon.wait()
    return folder


def test_the_guide_leads_from_an_empty_folder_to_a_tool_a_chest_and_a_shop(lab):
    follow_page(lab, "items-guide.md")


def test_the_tutorial_leads_from_an_empty_folder_to_a_tested_mod(lab):
    folder = follow_page(lab, "README.md")

    # The page's own test has to notice a broken mod.
    purse = folder / "mods/coins/purse.js"
    purse.write_text(purse.read_text().replace('on("place"', 'on("remove"'))
    result = shell(folder, "sh test.sh")
    assert result.returncode == 1 and "Gold has to be found." in result.stdout, result.stdout
