"""Ogg Vorbis sounds, from a mod's folder to a client's ears."""

import subprocess
import wave

import pytest

from harness import BIN, Daemon, run
from test_mods import BASE, check_fails, write_mod
from test_view_audio import NO_DISPLAY, RATE, loudness, options

WAV = (BASE / "sounds/hum.wav").read_bytes()  # 2 s
BELL = {"mod.conf": "", "voxels.json": {"blocks": {"bell": {"sounds": {"place": "ring"}}}}}


def ogg(seconds, *effects):
    return subprocess.run(["sox", "-V0", "-n", "-r", "48000", "-c", "2", "-t", "ogg", "-", "synth",
                           str(seconds), "sine", "440", "vol", "0.5", *effects],
                          capture_output=True, check=True).stdout


def seconds(daemon, sound):
    return daemon.json("sound", sound, 0, 0, 0)["seconds"]


def test_an_ogg_sound_is_played_fetched_and_reloaded_as_a_wav_and_back(lab):
    ring = ogg(0.5)
    write_mod(lab, "bells", {**BELL, "sounds/Ring.OGG": ring})
    run("voxeld", "--user-dir", lab.user_dir, "--check-config")
    daemon = lab.daemon()
    bot = lab.bot(daemon, "ann", "--content", "--view-distance", 2, "--timeout", 60)
    bot.send("place 3 0 0 bells:bell", "expect-sound bells:ring", "say rung")
    bot.wait_event("chat", text="rung")
    bot.wait_event("content", id="bells:ring", size=len(ring))
    assert seconds(daemon, "bells:ring") == 0.5

    write_mod(lab, "bells", {"sounds/Ring.OGG": ring[:-9]})
    daemon.ctl("reload-mod", "bells", status=1)
    assert "Ring.OGG: it is cut short" in daemon.log and seconds(daemon, "bells:ring") == 0.5

    write_mod(lab, "bells", {"sounds/ring.wav": WAV})
    run("voxeld", "--user-dir", lab.user_dir, "--check-config")  # the Ogg file is not used now
    daemon.ctl("reload-mod", "bells")
    assert "Ring.OGG: bells:ring is the .wav file of that name" in daemon.log
    assert seconds(daemon, "bells:ring") == 2
    bot.wait_event("content", id="bells:ring", size=0)
    bot.wait_event("content", id="bells:ring", size=len(WAV))

    (lab.user_dir / "mods/bells/sounds/ring.wav").unlink()
    write_mod(lab, "bells", {"sounds/Ring.OGG": ogg(0.25)})
    daemon.ctl("reload-mod", "bells")
    assert seconds(daemon, "bells:ring") == 0.25


def test_a_bad_ogg_stops_the_start_only_if_it_is_used(lab):
    write_mod(lab, "bells", {**BELL, "sounds/ring.ogg": ogg(0.5)[:-9]})
    daemon = lab.start(Daemon, lab.user_dir)
    assert daemon.wait(status=None) != 0
    assert "block bells:bell: sound bells:ring" in daemon.log and "cut short" in daemon.log
    write_mod(lab, "bells", {"sounds/ring.ogg": ogg(0.5), "sounds/draft.ogg": WAV})
    assert "draft.ogg: it is not an Ogg file; if it is a WAV file, name it .wav" in check_fails(lab)
    assert "no sound bells:draft" in lab.daemon().ctl("sound", "bells:draft", 0, 0, 0, status=1)


@pytest.mark.skipif(not (BIN / "voxel-view").exists(), reason="voxel-view is not built")
def test_voxel_view_plays_the_part_of_an_ogg_that_it_decodes_in_the_background(lab):
    write_mod(lab, "bells", {"mod.conf": "", "sounds/late.ogg": ogg(2.5, "pad", "1.5")})
    daemon = lab.daemon()
    lab.bot(daemon, "keeper", "--view-distance", 2).wait_event("ready")
    daemon.ctl("spawn", "base:speaker", -3, 2, 0, "audio_source.sound=bells:late",
               "audio_source.pitch=4")
    path = lab.folder / "heard.wav"
    run("voxel-view", *options(lab, daemon, "0,0,-1"), "--record-audio", path, "--seconds", 2,
        env=NO_DISPLAY)
    with wave.open(str(path)) as file:
        assert file.getnframes() >= 1.8 * RATE
        assert max(loudness(file.readframes(file.getnframes()))) > 2000
