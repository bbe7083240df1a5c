"""voxel-bench works; how fast the machine is does not matter here."""

import re
import runpy

import pytest

from harness import ROOT, run


def figures(name, *arguments):
    lines = run("voxel-bench", name, "--quick", *arguments).stdout.splitlines()
    return dict(line.split(" ") for line in lines)


def test_generate_times_only_mixed_chunks():
    result = figures("generate")
    assert 0 < int(result["mixed_chunks"]) < int(result["chunks"])
    assert float(result["mixed_chunks_per_cpu_s"]) > 0
    assert float(result[result["vector_path"] + "_mixed_chunks_per_cpu_s"]) > 0


def test_generate_takes_a_terrain_and_a_vector_path():
    result = figures("generate", "--terrain", "flat", "--vector-path", "portable")
    assert result["vector_path"] == "portable"
    assert result["mixed_chunks"] == "80"  # 64 with the surface and 16 with an anchor


@pytest.mark.parametrize("name, measured", [
    ("players", ["steps_per_s", "step_cpu_p99_ms", "cpu_ratio_to_enet", "snapshots_per_player_s",
                 "bytes_per_player_s", "edits_per_player_s", "creatures",
                 "cpu_us_per_player_step", "phase_physics_us_per_player_step"]),
    ("survival", ["cpu_us_per_player_step", "edits_per_player_s", "chests", "growing_crops"]),
    ("scale", ["creatures", "actors_in_view", "edits_per_player_s", "speed_ratio_to_one_core",
               "cores_1_cpu_us_per_player_step", "cores_2_steps_per_s"]),
    ("web", ["consoles", "commands_per_s", "event_bytes_per_s", "closed_cpu_us_per_step",
             "open_cpu_us_per_step", "map_first_screen_ms", "map_edit_shown_worst_ms"]),
    ("gather", ["steps_per_s", "nearest_16_in_snapshot_pct", "bytes_per_player_s"]),
    ("join", ["rush_joined", "rush_steps_per_s", "rush_snapshot_gap_p99_ms",
              "flight_metres_per_s"]),
    ("storage", ["chunks", "explored_disk_bytes_per_chunk", "load_chunks_per_cpu_s",
                 "in_view_load_chunks_per_cpu_s", "start_ms"]),
    ("idle", ["idle_rss_mib", "start_existing_world_ms"]),
])
def test_each_benchmark_works_at_a_tiny_size(name, measured):
    result = figures(name)
    assert [figure for figure in measured if not float(result[figure]) > 0] == []


def test_players_are_spread_over_worlds_with_their_creatures():
    one, many = (figures("players", "--count", 6, "--worlds", worlds) for worlds in (1, 3))
    assert many["worlds_with_players"] == "3"
    assert many["creatures"] == one["creatures"] == "30"


def test_unloaded_compares_a_server_with_further_worlds_and_one_without():
    result = figures("unloaded")
    assert (result["one_unloaded_worlds"], result["many_unloaded_worlds"]) == ("0", "3")
    for side in ("one", "many"):
        assert float(result[f"{side}_idle_rss_mib"]) > 0
        assert {f"{side}_start_ms", f"{side}_idle_cpu_pct"} <= set(result)


def test_arena_plays_a_match_from_a_level_and_one_from_a_template():
    result = figures("arena")
    for source in ("level", "template"):
        assert (result[f"{source}_played"], result[f"{source}_actors"]) == ("1", "64")
        assert {f"{source}_ready_ms", f"{source}_late_steps"} <= set(result)


def test_transfer_sends_each_player_there_and_back(cluster):
    result = figures("transfer", "--database", cluster.connection)
    assert result["transfers"] == "4"
    assert {"first_visit_median_ms", "return_median_ms"} <= set(result)


def test_drain_moves_everybody_and_watches_both_servers(cluster):
    result = figures("drain", "--database", cluster.connection)
    assert result["moved"] == "4"
    for side in ("source", "target"):
        assert int(result[f"{side}_steps"]) > int(result[f"{side}_late_steps"]) >= 0


def test_players_can_be_on_a_member(cluster):
    result = figures("players", *cluster.settings("member"))
    assert result["players"] == cluster.sql("SELECT count(*) FROM voxeld.custody") == "4"


def test_simulated_members_hand_over_their_players_belongings(cluster):
    result = figures("database", "--database", cluster.connection)
    assert (result["members"], result["players"]) == ("4", "40")
    for kind in ("transfer", "group_transfer", "chat_line", "saturated_transfer"):
        assert int(result[f"{kind}_count"]) > 0
    assert cluster.sql("SELECT count(*) FROM voxeld.custody c JOIN voxeld.presence p USING (key) "
                       "WHERE c.holder = p.member") == "40"
    assert int(cluster.sql("SELECT count(*) FROM voxeld.messages")) > 0
    assert cluster.sql("SELECT count(*) FROM voxeld.set_aside") == "0"


def test_simulated_members_run_the_servers_own_statements():
    server = "".join(path.read_text() for path in (ROOT / "server").rglob("*.[ch]"))
    statements = re.findall('"SELECT [^"]*"', (ROOT / "tools/bench/member.c").read_text())
    assert len(statements) > 10 and [each for each in statements if each not in server] == []


def test_history_finds_changes_in_its_boxes():
    result = figures("history")
    assert result["entries"] == "40000" and 20 < int(result["found_in_a_box"]) < 200


def test_creatures_takes_the_empty_arena_off_the_full_one():
    result = {name: float(value) for name, value in figures("creatures").items()}
    for kind in ("native", "script"):
        # At this size either may take longer, so the difference's sign says nothing.
        empty, full = (result[f"{kind}_{arena}_cpu_us_per_step"] for arena in ("empty", "full"))
        assert empty > 0 and full > 0
        assert result[f"{kind}_cpu_us_per_actor_step"] == pytest.approx(
            (full - empty) / result["creatures"], abs=0.001)


def test_the_scene_of_scale_follows_from_its_seed():
    def scene(seed):
        result = figures("scale", "--cores", 1, "--seed", seed)
        return {name: value for name, value in result.items() if not name.startswith("cores_")}

    assert scene(1) == scene(1) != scene(2)


def test_gather_notices_when_the_nearest_do_not_fit_a_snapshot():
    result = figures("gather", "--count", 40, "--set", "network.snapshot_bytes=256")
    assert int(result["snapshots_judged"]) > 0
    assert 0 < float(result["nearest_16_in_snapshot_pct"]) < 99


def test_the_daemon_can_be_another_builds(tmp_path):
    assert f"{tmp_path}/voxeld" in run("voxel-bench", "idle", "--quick", "--programs", tmp_path,
                                       status=1).stderr


@pytest.mark.parametrize("count, words", [(900, "cheaper"), (901, None), (1099, None),
                                          (1100, "dearer")])
def test_a_count_of_instructions_may_differ_by_less_than_a_tenth(count, words):
    complaint = runpy.run_path(str(ROOT / "tools/bench/cost.py"))["complaint"](count, 1000)
    assert words in complaint if words else complaint is None


@pytest.mark.parametrize("arguments, words", [
    ([], "name one benchmark"),
    (["generat"], "did you mean generate"),
    (["generate", "--terrain", "hills"], "base:planetoids"),
    (["generate", "--vector-path", "mmx"], "portable"),
    (["generate", "--seed", "many"], "--seed"),
    (["drain"], "--database"),
    (["players", "--count", "4", "--worlds", "5"], "--worlds"),
])
def test_wrong_usage_is_explained(arguments, words):
    assert words in run("voxel-bench", *arguments, status=2).stderr
