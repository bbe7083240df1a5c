"""voxel-bench works; how fast the machine is does not matter here."""

import pytest

from harness import run


def figures(*arguments):
    lines = run("voxel-bench", "generate", "--quick", *arguments).stdout.splitlines()
    return dict(line.split(" ") for line in lines)


def test_generate_times_only_mixed_chunks():
    result = figures()
    assert 0 < int(result["mixed_chunks"]) < int(result["chunks"])
    assert float(result["mixed_chunks_per_cpu_s"]) > 0
    assert float(result[result["vector_path"] + "_mixed_chunks_per_cpu_s"]) > 0


def test_generate_takes_a_terrain_and_a_vector_path():
    result = figures("--terrain", "flat", "--vector-path", "portable")
    assert result["vector_path"] == "portable"
    assert result["mixed_chunks"] == "80"  # 64 with the surface and 16 with an anchor


def test_crowd_has_creatures_that_chase():
    lines = run("voxel-bench", "crowd", "--quick").stdout.splitlines()
    result = {name: int(value) for name, value in map(str.split, lines)}
    assert 0 < result["after_a_player"] <= result["creatures"] / 4
    assert result["moving"] > 0


@pytest.mark.parametrize("arguments, words", [
    ([], "name one benchmark"),
    (["generat"], "did you mean generate"),
    (["generate", "--terrain", "hills"], "base:planetoids"),
    (["generate", "--vector-path", "mmx"], "portable"),
    (["generate", "--seed", "many"], "--seed"),
])
def test_wrong_usage_is_explained(arguments, words):
    assert words in run("voxel-bench", *arguments, status=2).stderr
