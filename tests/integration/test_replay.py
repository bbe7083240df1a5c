"""voxeld --record, and voxel-world replay."""

import json
import resource
import signal
import stat

import pytest

from faults_to_plant import CLUSTER_FAULTS, FAULTS
from harness import ROOT, Daemon, run
from recordings import record_a_busy_run, replay
from test_mods import write_mod
from worlds import tool, tool_json

SAMPLES = ROOT / "tests" / "samples" / "recording"
SAMPLE = SAMPLES / "2" / "run.vxrec"


def test_a_busy_run_replays_to_the_same_world_on_any_number_of_threads(lab):
    recording = lab.folder / "run.vxrec"
    daemon, box = record_a_busy_run(lab, recording)
    blocks = daemon.ctl("hash", *box)
    daemon.stop()
    assert "It is private" in daemon.log
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600
    assert "over its time budget" in daemon.log

    kept = lab.folder / "kept"
    first = replay(recording, "--threads", 0, "--keep", kept)
    assert first["complete"] and first["tick"] == tool_json(lab.user_dir, "info")["tick"]
    assert first["hashes"] == first["steps"] // 16 + 1
    second = replay(recording, "--threads", 5, "--cores", 4, "--vector-path", "portable")
    assert second["hash"] == first["hash"]
    again = lab.daemon(user_dir=kept, terrain=None, seed=None)
    assert again.ctl("hash", *box) == blocks
    assert again.json("mods")[-1]["name"] == "luck"
    assert (kept / "server.key").read_bytes() != (lab.user_dir / "server.key").read_bytes()


def test_a_replay_refuses_the_same_edits_of_fields(lab):
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording)
    for name in "bcde":
        lab.bot(daemon, name).wait_event("ready")
    ann = lab.bot(daemon, "ann")
    ann.send(*["try place 0 4 0 lodestone", "try remove 0 4 0"] * 60)
    ann.finish()
    assert any("force fields" in event["reason"] for event in ann.events("refused"))
    assert len(ann.events("accepted")) > 20
    daemon.stop()
    assert replay(recording)["complete"]


def test_a_recording_starts_from_the_saved_world_and_can_be_stopped_and_read(lab, daemon):
    daemon.ctl("setblock", 1, 5, 1, "base:brick")
    daemon.kill()
    folder = lab.folder / "recordings"
    folder.mkdir()
    daemon = lab.daemon("--record", folder)
    lab.bot(daemon, "ann").send("say it was me", "wait 600000")
    daemon.wait_log("it was me")
    middle = daemon.json("status")["tick"] + 1  # what arrives after a step belongs to the next
    daemon.wait_steps(20)
    daemon.ctl("setblock", 1, 5, 1, "base:glass")
    daemon.stop()

    [recording] = folder.iterdir()
    said = tool(lab.user_dir, "replay", recording, "--log", "--until", middle, "--keep",
                lab.folder / "kept")
    assert "it was me" in said and "setblock" not in said
    assert lab.daemon(user_dir=lab.folder / "kept").ctl("getblock", 1, 5, 1) == "base:brick"
    assert "exists" in tool(lab.user_dir, "replay", recording, "--keep", folder, status=1)
    assert tool_json(lab.user_dir, "check", recording)["recorded_steps"] > 20
    assert "stopped before step 99999" in tool(lab.user_dir, "replay", recording, "--until", 99999)


@pytest.mark.parametrize("number", [signal.SIGABRT, signal.SIGKILL])
def test_a_recording_outlives_the_end_of_its_server(lab, number):
    recording = lab.folder / "run.vxrec"
    daemon = lab.daemon("--record", recording,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    daemon.ctl("setblock", 1, 5, 1, "base:brick")
    if number == signal.SIGKILL:
        daemon.wait_for(lambda: "setblock" in tool(lab.user_dir, "replay", recording, "--log",
                                                   status=None), "the recording to be written")
    daemon.signal(number)
    daemon.wait(-number)
    said = tool(lab.user_dir, "replay", recording, "--log")
    assert "used /setblock" in said and "without a stop" in said


def make_mod(lab, name, files):
    write_mod(lab, name, {"mod.conf": "", **files})
    return lab.user_dir / "mods" / name


def plain(block):
    return json.dumps({"format": 1, "layout": "plane", "fixtures": [
        {"block": block, "at": [1, 1, 1], "spacing": [4, 0, 4]}]})


LOADER = """import { level, registerCommand, storage } from "voxeld";
registerCommand("load", { run() {
  level.load("loader:broken").catch(error => {
    storage.set("error", error.message);
    console.log(error.message);
  });
} });"""


def test_files_that_change_under_the_server_are_recorded_by_the_commands_that_read_them(lab):
    land = make_mod(lab, "land", {"terrains/plain.json": plain("base:brick")})
    make_mod(lab, "loader", {"main.js": LOADER, "levels/broken.json": "{"})
    daemon = lab.daemon("--record", lab.folder / "run.vxrec", terrain="land:plain")
    daemon.ctl("load")
    daemon.wait_log(r" mods/loader/levels/broken.json:1")
    (land / "terrains/plain.json").write_text(plain("base:glass"))
    daemon.ctl("reload-mod", "loader")
    assert daemon.ctl("getblock", 40001, 1, 1) == "base:glass"
    make_mod(lab, "land", {"classes/crate.json": '{"format": 1, "components": {"body": {}}}'})
    daemon.ctl("class", "add", "land:crate")
    daemon.ctl("spawn", "land:crate", 2, 9, 2)
    land.rename(land.with_name("moved"))
    (land.with_name("moved") / "mod.conf").write_text("name = land\nversion = 2.0\n")
    daemon.ctl("reload-mod", "land")
    daemon.stop()
    assert "mod land 2.0 is reloaded" in tool(lab.user_dir, "replay", lab.folder / "run.vxrec",
                                              "--log")


def test_a_difference_is_reported_with_its_step(lab):
    mod = make_mod(lab, "loader", {"main.js": LOADER, "levels/broken.json": "{"})
    daemon = lab.daemon("--record", lab.folder / "run.vxrec")
    daemon.wait_steps(20)
    # A recording misses a file that is changed, and then read by a script.
    (mod / "levels/broken.json").write_text("\n\n{")
    daemon.ctl("load")
    daemon.wait_log("broken.json:3")
    daemon.stop()
    result = replay(lab.folder / "run.vxrec", "--keep", lab.folder / "kept", status=1)
    assert f"at step {result['tick']}: the players or mods' data differ" in result["message"]
    assert "another release" not in result["message"]
    assert result["hashes"] > 0 and (lab.folder / "kept" / "world").exists()


def test_an_existing_file_is_never_replaced_and_a_failed_start_leaves_none(lab):
    recording = lab.folder / "run.vxrec"
    failed = lab.start(Daemon, lab.user_dir, "--record", recording, "--set", "world.terrain=none")
    failed.wait(2)
    assert not recording.exists()
    recording.write_text("evidence")
    refused = lab.start(Daemon, lab.user_dir, "--record", recording)
    refused.wait(2)
    assert "record to a new file" in refused.log and recording.read_text() == "evidence"
    refused = lab.start(Daemon, lab.user_dir, "--record", f"{lab.folder}/missing/")
    refused.wait(2)
    assert "there is no folder" in refused.log


def test_a_recording_ends_at_its_limit_and_the_server_goes_on(lab):
    mod = make_mod(lab, "heavy", {})
    daemon = lab.daemon("--record", lab.folder / "run.vxrec",
                        "--set", "storage.max_recording_mib=2")
    with open("/dev/urandom", "rb") as noise:
        (mod / "noise").write_bytes(noise.read(6 << 20))
    daemon.ctl("reload-mod", "heavy")
    daemon.wait_log("ends here, and the server goes on: it has reached storage.max_recording_mib")
    daemon.ctl("setblock", 1, 5, 1, "base:brick")
    daemon.stop()
    assert (lab.folder / "run.vxrec").stat().st_size < 4 << 20
    assert not replay(lab.folder / "run.vxrec")["complete"]


def test_the_sample_from_another_build_gives_its_hashes():
    result = replay(SAMPLE)
    assert result["complete"] and result["hashes"] > 10


def test_a_recording_that_differs_names_the_release_that_can_replay_it():
    said = replay(SAMPLES / "1" / "run.vxrec", status=1)["message"]
    assert "another release (0.1.0) recorded it, and is the one to replay it" in said


def test_damage_and_other_files_are_named(lab, daemon):
    whole = SAMPLE.read_bytes()
    start = whole.index(b"voxeld recording\r\n\x1a") + 19
    file = lab.folder / "changed"
    for content, words in [
        (whole[:-200] + bytes([whole[-200] ^ 1]) + whole[-199:], "damaged in the part from byte"),
        (whole[:start + 7] + b"\x10" + whole[start + 8:], "damaged in the part from byte 23"),
        (whole[:start - 2] + b"x" + whole[start - 1:], "recording"),
        (whole[:start] + b"\3" + whole[start + 1:], "has format 3 and this release reads up to 2"),
        (whole[:start + 40], "ends before the server has started"),
    ]:
        file.write_bytes(content)
        assert words in tool(lab.user_dir, "replay", file, status=1)
        said = tool(lab.user_dir, "check", file, status=1)
        assert words in said and "no damage" not in said
    daemon.ctl("backup", lab.folder / "backup")
    for other in (lab.folder / "backup", lab.user_dir / "server.key"):
        assert "it is not a recording" in run("voxel-world", "replay", other, status=1).stderr


@pytest.mark.parametrize("name, file, right, wrong", FAULTS + CLUSTER_FAULTS,
                         ids=[fault[0] for fault in FAULTS + CLUSTER_FAULTS])
def test_each_fault_can_still_be_planted(name, file, right, wrong):
    assert (ROOT / file).read_text().count(right) == 1
