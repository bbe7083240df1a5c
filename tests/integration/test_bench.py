"""voxel-bench works; how fast the machine is does not matter here."""

import pytest

from harness import run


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
                 "cpu_us_per_player_step"]),
    ("gather", ["steps_per_s", "nearest_16_in_snapshot_pct", "bytes_per_player_s"]),
    ("join", ["rush_joined", "rush_steps_per_s", "rush_snapshot_gap_p99_ms",
              "flight_metres_per_s"]),
    ("creatures", ["native_cpu_us_per_actor_step", "script_cpu_us_per_actor_step"]),
    ("storage", ["chunks", "explored_disk_bytes_per_chunk", "load_chunks_per_cpu_s", "start_ms"]),
    ("idle", ["idle_rss_mib", "start_existing_world_ms"]),
])
def test_each_benchmark_works_at_a_tiny_size(name, measured):
    result = figures(name)
    assert [figure for figure in measured if not float(result[figure]) > 0] == []


@pytest.mark.parametrize("arguments, words", [
    ([], "name one benchmark"),
    (["generat"], "did you mean generate"),
    (["generate", "--terrain", "hills"], "base:planetoids"),
    (["generate", "--vector-path", "mmx"], "portable"),
    (["generate", "--seed", "many"], "--seed"),
])
def test_wrong_usage_is_explained(arguments, words):
    assert words in run("voxel-bench", *arguments, status=2).stderr
