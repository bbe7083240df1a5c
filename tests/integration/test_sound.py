"""What bots hear, and the files behind it."""

import array
import json
import shutil
import subprocess
import sys
import wave

import pytest

from harness import ROOT, Daemon

SOUNDS = ROOT / "config/game/base/sounds"


def arrive(lab, daemon, name):
    """A bot, and where it stands."""
    bot = lab.bot(daemon, name, "--view-distance", 2, "--timeout", 60)
    return bot, bot.wait_event("ready")["position"]


def samples(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, 22050)
        return array.array("h", file.readframes(file.getnframes()))


def test_a_bot_hears_a_sound_inside_its_range_and_not_outside(lab, daemon):
    bot, (x, y, z) = arrive(lab, daemon, "ann")
    daemon.ctl("sound", "death", x + 33, y, z)
    daemon.ctl("sound", "death", x, y + 11, z, 1, 1, 10)
    daemon.ctl("sound", "hurt", x + 31, y, z, 0.5, 2)
    heard = bot.wait_event("sound", id="base:hurt", volume=0.5, pitch=2, loop=False)
    assert heard["position"] == pytest.approx([x + 31, y, z], abs=0.001)
    assert not bot.events("sound", id="base:death")
    assert "the nearest is base:hurt" in daemon.ctl("sound", "hurd", 0, 0, 0, status=1)
    assert "PITCH" in daemon.ctl("sound", "hurt", 0, 0, 0, 1, 9, status=2)


def test_placing_and_removing_are_heard(lab, daemon):
    bot, (x, y, z) = arrive(lab, daemon, "ann")
    at = f"{int(x) + 2} {round(y)} {int(z)}"
    bot.send(f"place {at} planks", "expect-sound wood_place",
             f"remove {at}", "expect-sound base:wood_remove")
    bot.finish()
    assert [event["id"] for event in bot.events("sound", actor=0)] == [
        "base:wood_place", "base:wood_remove"]


def test_a_loop_reaches_who_arrives_and_stops_for_who_leaves(lab, daemon):
    first, (x, y, z) = arrive(lab, daemon, "ann")
    speaker = daemon.json("spawn", "base:speaker", x, y + 3, z)["id"]
    started = first.wait_event("sound", id="base:hum", actor=speaker, loop=True, offset_ms=0)
    second, _ = arrive(lab, daemon, "bob")
    assert second.wait_event("sound", handle=started["handle"])["offset_ms"] < 2000
    daemon.ctl("teleport", "bob", x + 30, y, z)
    second.wait_event("sound_stop", handle=started["handle"])
    assert not first.events("sound_stop")


@pytest.fixture
def bells(lab):
    """A mod with a block that rings."""
    mod = lab.user_dir / "mods/bells"
    (mod / "sounds").mkdir(parents=True)
    (mod / "mod.conf").write_text("")
    blocks = {"bell": {"sounds": {"place": "ring"}}}
    (mod / "voxels.json").write_text(json.dumps({"format": 1, "blocks": blocks}))
    return mod


@pytest.mark.parametrize("content, cause", [(None, "ring.wav"), (b"OggS", "not a WAV file")])
def test_a_block_with_a_missing_or_bad_sound_is_refused(lab, bells, content, cause):
    if content:
        (bells / "sounds/ring.wav").write_bytes(content)
    daemon = lab.start(Daemon, lab.user_dir)
    assert daemon.wait(status=None) != 0
    assert "block bells:bell: sound bells:ring" in daemon.log and cause in daemon.log


def test_a_class_with_a_missing_sound_is_refused(lab, bells):
    shutil.copy(SOUNDS / "hum.wav", bells / "sounds/ring.wav")
    (bells / "classes").mkdir()
    tower = {"format": 1, "components": {"base:audio_source": {"sound": "toll"}}}
    (bells / "classes/tower.json").write_text(json.dumps(tower))
    daemon = lab.start(Daemon, lab.user_dir)
    assert daemon.wait(status=None) != 0
    assert "tower.json" in daemon.log and "sound bells:toll" in daemon.log


def test_a_speaker_keeps_its_settings_over_a_restart(lab, daemon):
    speaker = daemon.json("spawn", "base:speaker", 3, 2, 0, "audio_source.pitch=1.5")["id"]
    daemon.stop()
    bot, _ = arrive(lab, lab.daemon(), "ann")
    bot.wait_event("sound", id="base:hum", actor=speaker, pitch=1.5)


def test_a_mods_sounds_load_in_any_letter_case_and_an_unused_bad_one_only_warns(lab, bells):
    shutil.copy(SOUNDS / "hum.wav", bells / "sounds/Ring.WAV")
    (bells / "sounds/draft.wav").write_text("")
    daemon = lab.daemon()
    assert daemon.json("sound", "bells:ring", 0, 0, 0, 1, 2) == {"id": "bells:ring", "seconds": 1}
    assert "draft.wav: it is not a WAV file" in daemon.log


def test_the_base_sounds_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "tools/assets/sounds.py", tmp_path / "made"], check=True)
    made = sorted((tmp_path / "made").iterdir())
    assert [path.name for path in made] == sorted(path.name for path in SOUNDS.iterdir())
    for path in made:
        # Maths libraries may round a sample differently.
        pairs = zip(samples(path), samples(SOUNDS / path.name), strict=True)
        assert max(abs(new - kept) for new, kept in pairs) <= 1, path.name


def test_no_base_sound_clicks_at_its_ends():
    for path in SOUNDS.iterdir():
        sound = samples(path)
        if path.stem == "hum":
            assert abs((sound[0] - sound[-1]) - (sound[1] - sound[0])) < 10
        else:
            assert sound[0] == sound[-1] == 0, path.name
