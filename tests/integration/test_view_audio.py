"""What voxel-view plays and records, with sounds that it has to fetch from the server."""

import math
import os
import signal
import wave
from array import array

import pytest

from harness import BIN, Process, run

pytestmark = pytest.mark.skipif(not (BIN / "voxel-view").exists(), reason="voxel-view is not built")

RATE = 48000
NO_DISPLAY = {name: value for name, value in os.environ.items()
              if name not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")}


def options(lab, daemon, look):
    return ["--server", daemon.address, "--user-dir", lab.folder / "view", "--name", "ada",
            "--view-distance", 2, "--size", "320x200", "--look", look]


def loudness(data):
    """Of the left and of the right channel."""
    samples = array("h", data[:len(data) // 4 * 4])
    return [math.sqrt(sum(value * value for value in ear) / max(1, len(ear)))
            for ear in (samples[0::2], samples[1::2])]


def beside_a_speaker(lab):
    """Someone who starts at the origin and looks along -z has it on their left."""
    daemon = lab.daemon()
    lab.bot(daemon, "keeper", "--view-distance", 2).wait_event("ready")  # keeps the place loaded
    daemon.ctl("spawn", "base:speaker", -8, 2, 0)
    return daemon


def test_a_source_is_louder_on_its_own_side_in_the_recording(lab):
    daemon = beside_a_speaker(lab)
    path = lab.folder / "heard.wav"
    for look, near_ear in (("0,0,-1", 0), ("0,0,1", 1)):
        run("voxel-view", *options(lab, daemon, look), "--record-audio", path, "--seconds", 1,
            env=NO_DISPLAY)
        with wave.open(str(path)) as file:
            assert file.getparams()[:3] == (2, 2, RATE)
            assert file.getnframes() >= 0.9 * RATE
            ears = loudness(file.readframes(file.getnframes()))
        assert ears[near_ear] > 3 * ears[1 - near_ear] > 100, look


def test_the_sound_device_gets_the_same_mix(lab):
    daemon = beside_a_speaker(lab)
    path = lab.folder / "device.raw"
    path.touch()
    drivers = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "disk",
               "SDL_DISKAUDIOFILE": str(path)}
    view = lab.start(Process, "voxel-view", *options(lab, daemon, "0,0,-1"),
                     env={**NO_DISPLAY, **drivers})
    view.wait_for(lambda: max(loudness(path.read_bytes()[-RATE:])) > 500, "the hum")
    view.signal(signal.SIGTERM)
    view.wait()
    left, right = loudness(path.read_bytes())
    assert left > 3 * right > 0
