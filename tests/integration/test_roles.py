"""Roles and commands in the game, with the real programs and the manual's examples."""

import re
import shlex

from harness import ROOT

MANUAL = (ROOT / "docs/operating/roles.md").read_text()


def test_a_bot_commands_with_the_role_it_was_given(lab):
    daemon = lab.daemon()
    bot = lab.bot(daemon, "ada")
    bot.send("command setblock 2 3 2 stone")
    bot.finish(status=1)
    assert 'you need the permission "edit"' in bot.log

    daemon.ctl("role", "assign", "ada", "builder")
    daemon.kill()
    daemon = lab.daemon()
    bot = lab.bot(daemon, "ada")
    bot.send("command setblock 2 3 2 stone", "expect-block 2 3 2 stone",
             "command getblock 2 3 2", "expect-chat base:stone", "try command stop",
             "say /whoami", "expect-chat ada has the role builder")
    bot.finish()
    assert bot.events("command", request=2)[0]["result"] == daemon.json("getblock", 2, 3, 2)
    assert bot.events("command", request=3)[0]["error"] == "refused"


def test_the_manual_s_examples(lab):
    mod = lab.folder / "mods" / "dice"
    mod.mkdir(parents=True)
    (mod / "mod.conf").write_text("name = dice\nversion = 1.0\n")
    (mod / "main.js").write_text(re.findall(r"```js\n(.*?)```", MANUAL, re.S)[0])
    daemon = lab.daemon("--mods-dir", mod.parent)
    for bot in [lab.bot(daemon, "ada"), lab.bot(daemon, "bo")]:
        bot.send("say /roll 1", "expect-chat 1", "say /roll x", "expect-chat usage: roll [SIDES]")
        bot.finish()
    assert daemon.json("roll", 1) == {"text": "1"}
    for line in re.findall(r"^voxelctl (.*)", MANUAL, re.M):
        daemon.ctl(*shlex.split(line, comments=True))
    assert daemon.json("role", "show", "admin")["members"] == ["ada"]
    listed = (ROOT / "docs/reference/permissions.md").read_text()
    for row in daemon.json("permissions"):
        assert row["permission"] == "dice.roll" or f"| `{row['permission']}` |" in listed
