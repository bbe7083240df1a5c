"""Field cells and the step of a body, written from docs/clients/ alone."""

import math
import struct
from dataclasses import dataclass, replace


def f32(number):
    """Doubles hold more than twice the digits, so rounding each result gives single precision."""
    return struct.unpack("<f", struct.pack("<f", number))[0]


DT = f32(0.016)


def add(a, b):
    return [f32(x + y) for x, y in zip(a, b)]


def sub(a, b):
    return [f32(x - y) for x, y in zip(a, b)]


def scale(vector, factor):
    return [f32(x * f32(factor)) for x in vector]


def dot(a, b):
    x, y, z = (f32(p * q) for p, q in zip(a, b))
    return f32(f32(x + y) + z)


def length(vector):
    return f32(math.sqrt(dot(vector, vector)))


def limit(vector, most):
    most = f32(most)
    return list(vector) if dot(vector, vector) <= f32(most * most) else scale(
        vector, most / length(vector))


def units(metres):
    return math.trunc(f32(metres) * 65536)


def sample(lattice, blocks, offset):
    """The field at an offset, from a cell's 125 points and the values of its 4,096 blocks."""
    i, j, k = (o >> 18 for o in offset)
    points = [[f32(n) for n in lattice[i + x + 5 * (j + y) + 25 * (k + z)]]
              for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    for o in offset:
        points = [add(a, scale(sub(b, a), (o & 262143) / 262144))
                  for a, b in zip(points[::2], points[1::2])]
    x, y, z = (o >> 16 for o in offset)
    return scale(add(points[0], [f32(n) for n in blocks[x + 16 * y + 256 * z]]), 1 / 1024)


@dataclass(frozen=True)
class Box:
    low: tuple
    high: tuple

    def spanning(self, axis, low, high):
        return replace(self, low=(*self.low[:axis], low, *self.low[axis + 1:]),
                       high=(*self.high[:axis], high, *self.high[axis + 1:]))

    def moved(self, axis, distance):
        return self.spanning(axis, self.low[axis] + distance, self.high[axis] + distance)

    def overlaps(self, other, axes=range(3)):
        return all(self.low[a] < other.high[a] and other.low[a] < self.high[a] for a in axes)

    def centre(self):
        return [(low + high) // 2 for low, high in zip(self.low, self.high)]


class Body:
    def __init__(self, solids, physique, feet, velocity, up, grounded):
        self.solids, self.physique = solids, physique
        self.velocity, self.up, self.grounded = velocity, up, grounded
        self.width, self.height = (2 * math.trunc(physique[size] * 32768)
                                   for size in ("width", "height"))
        self.lift = units(physique["step_height"])
        ends = sorted([feet[self.axis], feet[self.axis] + self.sign * self.height])
        self.box = Box(tuple(n - self.width // 2 for n in feet),
                       tuple(n + self.width // 2 for n in feet)).spanning(self.axis, *ends)

    @property
    def axis(self):
        return self.up // 2

    @property
    def sign(self):
        return -1 if self.up % 2 else 1

    def state(self):
        feet = self.box.centre()
        feet[self.axis] -= self.sign * self.height // 2
        return feet, self.velocity, self.up, self.grounded

    def clear(self, box):
        return not any(box.overlaps(solid) for solid in self.solids)

    def room(self, box, axis, distance):
        for solid in self.solids:
            if not box.overlaps(solid, {0, 1, 2} - {axis}):
                continue
            if distance > 0 and solid.low[axis] >= box.high[axis]:
                distance = min(distance, solid.low[axis] - box.high[axis])
            elif distance < 0 and solid.high[axis] <= box.low[axis]:
                distance = max(distance, solid.high[axis] - box.low[axis])
        return distance

    def sweep(self, axis, distance):
        moved = self.room(self.box, axis, distance)
        self.box = self.box.moved(axis, moved)
        return moved

    def slide(self, delta):
        order = [(self.axis + turn) % 3 for turn in (1, 2, 3)]
        return {axis for axis in order if self.sweep(axis, delta[axis]) != delta[axis]}

    def pull(self, g):
        return -self.sign * g[self.axis]

    def grown(self, box, up_axis):
        for axis in range(3):
            size = self.height if axis == up_axis else self.width
            n = size - (box.high[axis] - box.low[axis])
            below, above = -self.room(box, axis, -n), self.room(box, axis, n)
            if below + above < n:
                return None
            low = box.low[axis] - min(max(n // 2, n - above), below)
            box = box.spanning(axis, low, low + size)
        return box

    def turn(self, g):
        axis = max(range(3), key=lambda a: abs(g[a]))
        if abs(g[axis]) < 0.5 or abs(g[axis]) <= f32(self.pull(g) * 1.25):
            return
        half, centre = min(self.width, self.height) // 2, self.box.centre()
        cube = Box(tuple(n - half for n in centre), tuple(n + half for n in centre))
        for end in (0, 1, -1) if self.clear(self.box) else ():
            seed = cube.moved(self.axis, end * self.sign * (self.height // 2 - half))
            if box := self.grown(seed, axis):
                self.box, self.up, self.grounded = box, 2 * axis + (g[axis] > 0), False
                return

    def approach(self, move):
        speed = self.physique["walk_speed"]
        change = sub(scale(move, speed), self.velocity)
        self.velocity = add(self.velocity, limit(change, max(speed, 1) * f32(0.2)))

    def steer(self, g, move):
        weak = length(g) < 3
        change = sub(scale(move, self.physique["walk_speed"] * (2 if weak else 1)), self.velocity)
        if not weak:
            down = scale(g, 1 / length(g))
            change = sub(change, scale(down, dot(change, down)))
        self.velocity = add(self.velocity, limit(change, self.physique["steering"] * DT))

    def accelerate(self, g, move, jump):
        if self.velocity[self.axis] * self.sign > 0 or self.pull(g) < 0.5:
            self.grounded = False
        if self.physique["floats"]:
            self.approach(move)
        elif self.grounded:
            self.velocity[self.axis] = 0
            self.approach([0 if axis == self.axis else move[axis] for axis in range(3)])
            if jump and self.physique["jump_speed"]:
                leap = scale(scale(g, 1 / length(g)), self.physique["jump_speed"])
                self.velocity, self.grounded = sub(self.velocity, leap), False
        elif dot(move, move):
            self.steer(g, move)
        if not self.grounded:
            self.velocity = add(self.velocity, scale(g, DT))
        self.velocity = limit(self.velocity, 60)

    def escape(self):
        sides = [(self.up + turn) % 6 for turn in range(6)]
        shifts = (self.box.moved(side // 2, (-1 if side % 2 else 1) * quarters * 16384)
                  for quarters in range(1, 7) for side in sides)
        self.box = next(filter(self.clear, shifts), self.box.moved(self.axis, self.sign * 16384))
        self.velocity, self.grounded = [0, 0, 0], False

    def step_up(self, start, delta):
        """The axes that are blocked after it, or None if it gets no further."""
        def progress():
            return sum(abs(self.box.low[a] - start.low[a]) for a in range(3) if a != self.axis)

        level, to_beat = self.box, progress()
        for lift in self.lift, self.lift // 2:
            self.box = start
            rose = self.sweep(self.axis, self.sign * lift)
            blocked = self.slide(delta)
            self.sweep(self.axis, -rose)
            if progress() > to_beat:
                return blocked
        self.box = level
        return None

    def climb(self, g, move, blocked):
        effort = max((abs(move[a]) for a in blocked - {self.axis}
                      if g[a] * math.copysign(1, move[a]) >= f32(self.pull(g) * f32(0.3))),
                     default=0)
        speed = f32(effort * self.physique["walk_speed"])
        if (not self.lift or self.pull(g) < 0.5 or effort < 0.25
                or self.velocity[self.axis] * self.sign >= speed):
            return False
        self.sweep(self.axis, self.sign * units(speed * DT))
        self.velocity[self.axis], self.grounded = 0, True
        return True

    def settle(self, drop):
        down = -self.sign * (drop + 1)
        self.grounded = self.room(self.box, self.axis, down) != down
        if self.grounded:
            self.sweep(self.axis, down)

    def knock_back(self, velocity):
        self.velocity = add(self.velocity, velocity)

    def step(self, field, move, jump):
        move, self.velocity = limit(move, 1), limit(self.velocity, 60)
        g = [0, 0, 0] if self.physique["floats"] else scale(field, self.physique["field_strength"])
        self.turn(g)
        self.accelerate(g, move, jump)
        if not self.clear(self.box):
            self.escape()
            return
        start, was_grounded = self.box, self.grounded
        delta = [units(v * DT) for v in self.velocity]
        blocked = self.slide(delta)
        if self.axis in blocked and delta[self.axis] * self.sign < 0 and self.pull(g) >= 0.5:
            self.grounded = True
        stepped = self.step_up(start, delta) if was_grounded and blocked else None
        climbed = stepped is None and self.climb(g, move, blocked)
        for axis in blocked if stepped is None else stepped:
            self.velocity[axis] = 0
        if was_grounded and not climbed:
            self.settle(self.lift if any(delta) else 0)
