"""The real daemon on a disk that fails, is full, or stalls."""

import pytest

from failing import BANNED, FAULTS, survives
from faulty_disk import FOR_EVER, FaultyDisk, How
from harness import Daemon, Process
from worlds import growth_over_commits, tool

MIB = 1 << 20
STRIDE = 17  # tests/soak/disk_faults.py leaves out no call


@pytest.fixture
def disk(lab, faulty_library):
    made = FaultyDisk(faulty_library, lab.user_dir)
    yield made
    made.mend()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_write_or_sync_loses_nothing_reported_saved(faulty_library, tmp_path, fault):
    call = 3 + 3 * list(FAULTS).index(fault)
    while survives(faulty_library, tmp_path / str(call), fault, call):
        call += STRIDE
    assert call > 3 * STRIDE


def test_a_kill_in_the_first_write_of_the_database_leaves_no_damaged_world(lab, disk):
    daemon = lab.daemon()
    daemon.stop()
    for call in range(1, 100):
        for path in sorted((lab.user_dir / "world").rglob("*"), reverse=True):
            path.rmdir() if path.is_dir() else path.unlink()
        disk.fail(How.KILL, disk.plan.calls + call, 1)
        lab.start(Daemon, lab.user_dir, "--seed", 1, env=disk.env).wait(-9)
        if any(path.stat().st_size for path in lab.user_dir.rglob("data.mdb")):
            break
    assert "there is no world" in tool(lab.user_dir, "check", status=1)
    assert lab.daemon().json("status")["storage"] == "ok"


def small_queue(lab, disk):
    daemon = lab.daemon("--set", "storage.max_queued_mib=1", "--set", "server.view_distance=2",
                        env=disk.env)
    bot = lab.bot(daemon, "ann", "--timeout", 90)
    bot.send("place 1 3 0 base:brick")
    bot.wait_event("saved", request=1)
    return daemon, bot


def fill_the_queue(lab, daemon, bot):
    """Returns the bot's refusal. The fill would queue several times the limit."""
    lab.start(Process, "voxelctl", "--user-dir", lab.user_dir,
              "fill", 1000, 0, 1000, 1127, 31, 1127, "base:glass")
    daemon.wait_log("edits are refused")
    bot.send("try place 3 3 0 base:brick")
    return bot.wait_event("refused")


def expect_recovery(lab, daemon, bot):
    """Without a restart. The kill shows that it all reached the disk."""
    bot.wait_event("saved", request=2)
    daemon.wait_log("the disk has caught up")
    for process in lab.processes[2:]:
        process.kill()
    daemon.ctl("save")
    daemon.wait_for(lambda: daemon.json("status")["storage"] == "ok", "a sound status")
    bot.send("place -1 3 0 base:brick")
    bot.wait_event("saved", request=4)
    daemon.kill()
    again = lab.daemon()
    assert [again.ctl("getblock", x, 3, 0) for x in (-1, 1, 2, 3)] == [
        "base:brick", "base:brick", "base:brick", "base:air"]
    return again


def test_a_full_disk_is_reported_refuses_edits_and_recovers_with_every_ban(lab, disk):
    daemon, bot = small_queue(lab, disk)
    daemon.ctl("ban", "198.51.100.0/24")
    disk.fail()
    bot.send("place 2 3 0 base:brick")
    bot.wait_event("accepted", request=2)
    daemon.wait_log("cannot save, and will keep trying: .*check the free disk space")
    assert "not on the disk yet" in daemon.ctl("ban", BANNED, status=1)
    assert BANNED in daemon.ctl("bans")
    status = daemon.json("status")
    assert status["storage"] == "failing" and "No space left" in status["storage_error"]
    assert "disk is full" in fill_the_queue(lab, daemon, bot)["reason"]
    daemon.wait_steps(30)
    assert MIB < daemon.json("status")["storage_queued_bytes"] < 2 * MIB
    assert not bot.events("saved", request=2)
    tool(lab.user_dir, "check")

    disk.mend()
    daemon.wait_log("saving works again")
    assert daemon.log.count("cannot save") == 1
    bans = expect_recovery(lab, daemon, bot).json("bans")
    assert {ban["target"] for ban in bans} == {BANNED, "198.51.100.0/24"}


def test_a_stalled_disk_holds_up_no_step_and_the_queue_is_bounded(lab, disk):
    """The stall has no end, so a step that waited for the disk would never finish."""
    daemon, bot = small_queue(lab, disk)
    disk.plan.delay_ms = FOR_EVER
    bot.send("place 2 3 0 base:brick")
    bot.wait_event("accepted", request=2)
    assert "too slow" in fill_the_queue(lab, daemon, bot)["reason"]
    daemon.wait_steps(30)
    status = daemon.json("status")
    assert status["storage"] == "behind" and MIB < status["storage_queued_bytes"] < 2 * MIB
    assert not bot.events("saved", request=2)
    disk.mend()
    expect_recovery(lab, daemon, bot)


def test_steps_go_on_through_writes_and_syncs_of_two_seconds(lab, disk):
    daemon, bot = small_queue(lab, disk)
    calls, by_the_loop = disk.plan.calls, disk.plan.main_thread_calls
    disk.plan.delay_ms = 2000
    bot.send(*(f"place {x} 3 1 base:brick" for x in range(-3, 4)))
    bot.wait_event("accepted", request=8)
    daemon.wait_for(lambda: disk.plan.calls >= calls + 2, "a slow call to end")
    daemon.wait_steps(10)
    disk.mend()
    bot.wait_event("saved", request=8)
    assert disk.plan.main_thread_calls == by_the_loop


def test_a_backup_that_stalls_and_is_killed_holds_up_no_commit(lab, faulty_library):
    slow = FaultyDisk(faulty_library, lab.folder / "backups")
    daemon = lab.daemon(env=slow.env)
    slow.plan.delay_ms = FOR_EVER
    backup = lab.start(Process, "voxelctl", "--user-dir", lab.user_dir, "backup",
                       slow.folder / "latest")
    try:
        daemon.wait_for(lambda: slow.plan.calls, "the backup to begin")
        assert growth_over_commits(lab, daemon) > 100_000
        backup.kill()
        daemon.wait_steps(2)
    finally:
        slow.mend()
    daemon.wait_for(lambda: growth_over_commits(lab, daemon) == 0, "the file to stop growing")
    assert not (slow.folder / "latest").exists()
