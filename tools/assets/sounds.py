#!/usr/bin/python3
"""Synthesises the base game's sounds. The same script always makes the same sounds.

The build does not run it, so run it after changing it.
"""
import argparse
import math
import random
import struct
import wave
from collections.abc import Callable
from pathlib import Path

RATE = 22050
BASE_SOUNDS = Path(__file__).resolve().parents[2] / "config/game/base/sounds"

Signal = list[float]
Curve = Callable[[float], float]  # of the share of the sound that has passed, 0 to 1

# The overtones of struck things, as (multiple of the lowest frequency, loudness).
STONE = ((1, 1), (1.6, 0.5), (2.7, 0.35), (4.3, 0.2))
WOOD = ((1, 1), (2.57, 0.55), (4.1, 0.25), (6.3, 0.1))
GLASS = ((1, 1), (2.32, 0.4), (4.25, 0.15))
THUD = ((1, 1), (1.5, 0.3))
# The harmonics of voices.
THROAT = (1, 0.7, 0.5, 0.2, 0.25, 0.1, 0.05)
FLUTE = (1, 0.2, 0.06)


def times(seconds: float) -> list[float]:
    return [frame / RATE for frame in range(round(seconds * RATE))]


def shaped(signal: Signal, attack: float = 0.001, release: float = 0.01) -> Signal:
    """Fades both ends, so that neither clicks."""
    last = len(signal) - 1
    return [value * min(1, frame / (attack * RATE), (last - frame) / (release * RATE))
            for frame, value in enumerate(signal)]


def scaled(signal: Signal, peak: float) -> Signal:
    gain = peak / max(abs(value) for value in signal)
    return [value * gain for value in signal]


def mix(*layers: tuple[float, float, Signal]) -> Signal:
    """Each layer is (start in seconds, peak, signal)."""
    mixed = [0.0] * max(round(start * RATE) + len(signal) for start, _, signal in layers)
    for start, peak, signal in layers:
        for frame, value in enumerate(scaled(signal, peak), round(start * RATE)):
            mixed[frame] += value
    return mixed


def strike(hertz: float, overtones: tuple[tuple[float, float], ...], seconds: float) -> Signal:
    """A ringing object, whose higher overtones die sooner."""
    return shaped([
        sum(loudness * math.sin(math.tau * hertz * ratio * t)
            * math.exp(-6 * math.sqrt(ratio) * t / seconds)
            for ratio, loudness in overtones if hertz * ratio < RATE / 2)
        for t in times(seconds)])


def rustle(dice: random.Random, hertz: float, seconds: float, attack: float = 0.001) -> Signal:
    """Dying noise in a band around `hertz`."""
    tuning = 2 * math.sin(math.pi * hertz / RATE)
    low = band = soft = 0.0
    signal = []
    for t in times(seconds):
        low += tuning * band
        band += tuning * (dice.random() * 2 - 1 - low - 0.8 * band)
        soft += min(1, 1.5 * tuning) * (band - soft)
        signal.append(soft * math.exp(-5 * t / seconds))
    return shaped(signal, attack)


def scatter(dice: random.Random, count: int, seconds: float,
            piece: Callable[[float], Signal]) -> Signal:
    """Falling pieces, ever quieter. `piece` is given a pitch near 1."""
    return mix(*(((index + dice.random()) * seconds / count, 1 - 0.85 * index / count,
                  piece(0.7 + 0.7 * dice.random())) for index in range(count)))


def voice(hertz: Curve, harmonics: tuple[float, ...], seconds: float,
          tremble: float = 0.02, tremble_hertz: float = 7) -> Signal:
    phase = 0.0
    signal = []
    for t in times(seconds):
        wobble = math.sin(math.tau * tremble_hertz * t)
        phase += math.tau * hertz(t / seconds) * (1 + tremble * wobble) / RATE
        tone = sum(loudness * math.sin(phase * number)
                   for number, loudness in enumerate(harmonics, 1))
        signal.append(tone * (1 + 4 * tremble * wobble) * (1 - t / seconds) ** 0.8)
    return shaped(signal, attack=seconds / 10)


def glide(start: float, end: float, arch: float = 0) -> Curve:
    return lambda share: start + (end - start) * share + arch * math.sin(math.pi * share)


def echoed(signal: Signal) -> Signal:
    return mix((0, 1, signal), (0.11, 0.3, signal), (0.22, 0.1, signal))


def hum() -> Signal:
    """Whole numbers of cycles in its two seconds, so the end meets the start."""
    partials = ((110, 1), (110.5, 0.35), (165, 0.45), (220, 0.4), (221, 0.15), (330, 0.15),
                (440.5, 0.07), (550, 0.04))
    return [sum(loudness * math.sin(math.tau * hertz * t) for hertz, loudness in partials)
            for t in times(2)]


# By name: the peak, and the recipe.
SOUNDS: dict[str, tuple[float, Callable[[random.Random], Signal]]] = {
    "stone_place": (0.7, lambda dice: mix(
        (0, 1, strike(170, STONE, 0.16)), (0, 0.7, rustle(dice, 1700, 0.06)))),
    "stone_remove": (0.7, lambda dice: mix(
        (0, 1, strike(130, STONE, 0.18)), (0, 0.7, rustle(dice, 1100, 0.25)),
        (0.03, 0.5, scatter(dice, 8, 0.25, lambda pitch: strike(700 * pitch, STONE, 0.04))))),
    "stone_step": (0.3, lambda dice: mix(
        (0, 1, strike(140, STONE, 0.08)), (0, 0.7, rustle(dice, 1500, 0.05)),
        (0.045, 0.3, rustle(dice, 2000, 0.06)))),
    "wood_place": (0.7, lambda dice: mix(
        (0, 1, strike(260, WOOD, 0.2)), (0, 0.3, rustle(dice, 1400, 0.03)))),
    "wood_remove": (0.7, lambda dice: mix(
        (0, 1, strike(200, WOOD, 0.2)), (0, 0.6, rustle(dice, 1800, 0.1)),
        (0.06, 0.5, scatter(dice, 4, 0.2, lambda pitch: strike(380 * pitch, WOOD, 0.09))))),
    "wood_step": (0.3, lambda dice: mix(
        (0, 1, strike(165, WOOD, 0.12)), (0, 0.3, rustle(dice, 900, 0.05)),
        (0.05, 0.35, strike(210, WOOD, 0.08)))),
    "glass_place": (0.55, lambda dice: mix(
        (0, 1, strike(1320, GLASS, 0.35)), (0, 0.6, strike(240, THUD, 0.06)))),
    "glass_remove": (0.6, lambda dice: mix(
        (0, 0.8, rustle(dice, 3000, 0.12)),
        (0, 1, scatter(dice, 11, 0.3, lambda pitch: strike(2100 * pitch, GLASS, 0.2))))),
    "glass_step": (0.25, lambda dice: mix(
        (0, 1, strike(190, THUD, 0.07)), (0, 0.5, strike(1560, GLASS, 0.12)),
        (0, 0.25, rustle(dice, 2600, 0.03)))),
    "soil_place": (0.6, lambda dice: mix(
        (0, 1, strike(105, THUD, 0.16)), (0, 0.7, rustle(dice, 600, 0.18, 0.006)))),
    "soil_remove": (0.6, lambda dice: mix(
        (0, 0.7, strike(90, THUD, 0.14)),
        (0, 1, scatter(dice, 7, 0.22, lambda pitch: rustle(dice, 900 * pitch, 0.12, 0.006))))),
    "soil_step": (0.25, lambda dice: mix(
        (0, 0.8, strike(95, THUD, 0.08)),
        (0, 1, scatter(dice, 4, 0.07, lambda pitch: rustle(dice, 1000 * pitch, 0.08, 0.008))))),
    "hurt": (0.7, lambda dice: mix(
        (0, 1, voice(glide(250, 150), THROAT, 0.22)), (0, 0.8, strike(95, THUD, 0.1)),
        (0, 0.3, rustle(dice, 800, 0.06)))),
    "death": (0.7, lambda _: echoed(mix(
        (0, 1, voice(glide(330, 311), THROAT, 0.2)),
        (0.17, 0.9, voice(glide(262, 247), THROAT, 0.2)),
        (0.34, 0.9, voice(glide(220, 110), THROAT, 0.55, 0.04))))),
    "hum": (0.45, lambda _: hum()),
    "walker_idle": (0.45, lambda _: mix(
        (0, 1, voice(glide(125, 115, 20), THROAT, 0.24, 0.07, 26)),
        (0.26, 0.8, voice(glide(120, 150, 10), THROAT, 0.3, 0.07, 26)))),
    "walker_alert": (0.65, lambda _: mix(
        (0, 0.8, voice(glide(170, 240), THROAT, 0.13)),
        (0.15, 1, voice(glide(210, 350, 30), THROAT, 0.26, 0.04, 22)))),
    "walker_hurt": (0.7, lambda _: voice(glide(420, 190, 70), THROAT, 0.26, 0.06, 30)),
    "floater_idle": (0.35, lambda _: echoed(voice(glide(523, 587, 70), FLUTE, 0.6, 0.015, 6))),
    "floater_alert": (0.5, lambda _: echoed(mix(*(
        (0.08 * index, 1, voice(glide(hertz, hertz * 1.03), FLUTE, 0.16))
        for index, hertz in enumerate((659, 831, 1109)))))),
    "floater_hurt": (0.55, lambda _: echoed(voice(glide(1250, 480), FLUTE, 0.24, 0.07, 24))),
}


def write(path: Path, signal: Signal) -> None:
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes(struct.pack(f"={len(signal)}h", *(round(v * 32767) for v in signal)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BASE_SOUNDS,
                        help="where the WAV files go (default: the base game's sounds)")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, (peak, recipe) in SOUNDS.items():
        write(folder / f"{name}.wav", scaled(recipe(random.Random(name)), peak))


if __name__ == "__main__":
    main()
