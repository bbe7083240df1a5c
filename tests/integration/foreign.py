"""Writers of MagicaVoxel, Sponge and Luanti files. Each takes places in its format's own axes."""

import gzip
import itertools
import struct
import zlib


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def chunk(kind, content):
    return kind.encode() + ints(len(content), 0) + content


def attributes(**pairs):
    texts = [str(text).encode() for pair in pairs.items() for text in pair]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def model(size, voxels):
    return chunk("SIZE", ints(*size)) + chunk("XYZI", ints(len(voxels)) + b"".join(
        bytes([*at, index]) for at, index in voxels.items()))


def colours(*palette):
    """Of the indices from 1."""
    return chunk("RGBA", b"".join(bytes.fromhex(rgb + "ff") for rgb in palette).ljust(1024, b"\0"))


def transform(node, child, layer=0, hidden=0, **frame):
    return chunk("nTRN", ints(node) + attributes(_hidden=hidden) + ints(child, -1, layer, 1)
                 + attributes(**frame))


def group(node, *children):
    return chunk("nGRP", ints(node, 0, len(children), *children))


def shape(node, number):
    return chunk("nSHP", ints(node, 0, 1, number, 0))


def vox(*chunks):
    return b"VOX " + ints(150) + b"MAIN" + ints(0, sum(map(len, chunks))) + b"".join(chunks)


class Short(int):
    pass


def string(text):
    return struct.pack(">H", len(text.encode())) + text.encode()


def tag(value):
    """Its type and its payload."""
    if isinstance(value, Short):
        return 2, struct.pack(">H", value)
    if isinstance(value, int):
        return 3, struct.pack(">i", value)
    if isinstance(value, bytes):
        return 7, struct.pack(">i", len(value)) + value
    if isinstance(value, list):
        return 9, struct.pack(">Bi", tag(value[0])[0] if value else 0, len(value)) + b"".join(
            tag(item)[1] for item in value)
    members = ((name, *tag(member)) for name, member in value.items())
    return 10, b"".join(bytes([kind]) + string(name) + data for name, kind, data in members) + b"\0"


def nbt(root, name=""):
    return gzip.compress(b"\n" + string(name) + tag(root)[1], 1)


def schem(blocks, version=2, block_entities=(), **more):
    size = [max(at[axis] for at in blocks) + 1 for axis in range(3)]
    # The indices take two bytes each.
    palette = {name: 200 + number for number, name in enumerate(
        dict.fromkeys(["minecraft:air", *blocks.values()]))}
    indices = (palette[blocks.get((x, y, z), "minecraft:air")] for y in range(size[1])
               for z in range(size[2]) for x in range(size[0]))
    data = b"".join(bytes([index & 127 | 128, index >> 7]) for index in indices)
    root = {"Version": version, **dict(zip(("Width", "Height", "Length"), map(Short, size)))}
    inner = {"Palette": palette, "BlockEntities": list(block_entities)}
    if version < 3:
        return nbt({**root, **inner, "BlockData": data, **more}, "Schematic")
    return nbt({"Schematic": {**root, "Blocks": {**inner, "Data": data}, **more}})


def mts_header(size, names, version=4, layers=None):
    chances = bytes(layers or [255] * size[1]) if version >= 3 else b""
    return (b"MTSM" + struct.pack(">4H", version, *size) + chances + struct.pack(">H", len(names))
            + b"".join(map(string, names)))


def mts(nodes, version=4, layers=None):
    """A node is a name, or a name with its param2 and its chance."""
    size = [max(at[axis] for at in nodes) + 1 for axis in range(3)]
    cells = [nodes.get((x, y, z), "air")
             for z, y, x in itertools.product(*map(range, reversed(size)))]
    cells = [(cell, 0, 255) if isinstance(cell, str) else cell for cell in cells]
    names = list(dict.fromkeys(name for name, _, _ in cells))
    data = (b"".join(struct.pack(">H", names.index(name)) for name, _, _ in cells)
            + bytes(cell[2] for cell in cells) + bytes(cell[1] for cell in cells))
    return mts_header(size, names, version, layers) + zlib.compress(data)
