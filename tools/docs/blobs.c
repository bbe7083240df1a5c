/* The fields inside the packets' blobs, with the numbers that their encoders use. */
#include "proto/input_runs.h"
#include "proto/snapshot.h"
#include "regions.h"
#include "world/field/field.h"
#include "world/level/property.h"

#define FIELDS "| Field | Type | Meaning |\n| --- | --- | --- |\n"

void vx_doc_block_type_fields(vx_writer *out) {
    vx_doc_print(out, FIELDS "| id | string | `MOD:NAME` |\n");
    vx_doc_print(out,
                 "| flags | varint | %d solid, %d opaque, %d replaceable (a block may be placed "
                 "into it), %d placeable, %d removable, %d full cube, %d its mod is missing, "
                 "%d usable. Ignore others. |\n",
                 VX_BLOCK_SOLID, VX_BLOCK_OPAQUE, VX_BLOCK_REPLACEABLE, VX_BLOCK_PLACEABLE,
                 VX_BLOCK_REMOVABLE, VX_BLOCK_FULL_CUBE, VX_BLOCK_MISSING, VX_BLOCK_USABLE);
    vx_doc_print(out,
                 "| light emitted | u8 | 0 to %d |\n"
                 "| light blocked | u8 | Levels lost inside it; %d stops all light |\n"
                 "| box count | varint | 0 to %d |\n"
                 "| boxes | 6 u8 each | The unturned shape: min x, y, z and max x, y, z, in 1/%d "
                 "of a block |\n"
                 "| textures | 6 strings | An identifier for each side of the unturned block, or "
                 "empty |\n"
                 "| sounds | 3 strings | For placing, removing and stepping, or empty |\n"
                 "| tag count | varint | 0 to %d |\n"
                 "| tags | strings | Identifiers that mods give meaning to |\n",
                 VX_MAX_LIGHT, VX_MAX_LIGHT, VX_MAX_SHAPE_BOXES, VX_SHAPE_GRID, VX_MAX_BLOCK_TAGS);
}

void vx_doc_cell_fields(vx_writer *out) {
    vx_doc_print(out,
                 "Values are accelerations in 1/%d m/s². A cell has at most %d bytes.\n\n" FIELDS
                 "| format | u8 | 1 |\n"
                 "| parts | u8 | Bit 0: has a lattice. Bit 1: has blocks. |\n"
                 "| lattice | %d ivec3 | If present. Points every %d m from 0 to %d; x runs "
                 "fastest, then y, then z. Each is the difference from the one before, or from "
                 "zero, wrapping at 32 bits. |\n"
                 "| blocks | blob | If present. A zstd frame of %d × 3 i32: x, y and z for each "
                 "block, in a chunk's order. |\n"
                 "| uniform | ivec3 | If there are no blocks: the value in every block. |\n",
                 VX_FIELD_UNITS, VX_FIELD_CELL_MAX_ENCODED, VX_FIELD_LATTICE_POINTS,
                 1 << VX_FIELD_LATTICE_BITS, VX_CHUNK_SIDE, VX_CHUNK_VOLUME);
}

void vx_doc_entry_fields(vx_writer *out) {
    vx_doc_print(out,
                 "| Field | Type | Present if `mask` has | Meaning |\n| --- | --- | --- | --- |\n"
                 "| handle | varint | always | |\n"
                 "| mask | varint | always | |\n"
                 "| x, y, z | svarint each | 1, 2, 4 | Added to the baseline's: the feet, in 1/%d "
                 "m from the world's origin |\n"
                 "| look | direction | 8 | Replaces the baseline's |\n"
                 "| stance | u8 | 16 | Replaces the baseline's. `stance & %d` is the side that is "
                 "up, and `stance & %d` is set on the ground. |\n"
                 "| age | u8 | 32 | Names the baseline, up to %d. If absent it is that of the "
                 "entry before, or 0 in the first. |\n"
                 "| animation | blob | 64 | Replaces the baseline's. Its fields are below. |\n"
                 "| later parts | blob each | each higher bit, lowest first | Skip them. |\n\n",
                 VX_POSE_UNITS_PER_METRE, VX_STANCE_UP, VX_STANCE_GROUNDED, VX_MAX_BASELINE_AGE);
    vx_doc_print(
        out,
        "The handle %d stands alone, and all entries after it are coarse. Those differ so:\n\n"
        "| In a coarse entry | Type | Meaning |\n| --- | --- | --- |\n"
        "| mask | u8 | Comes first |\n"
        "| handle | varint | Only if `mask` has 128. Otherwise it is one more than the last. |\n"
        "| x, y, z | svarint each | Each coordinate becomes `(((baseline + %d) >> 3) + this) * "
        "%d`, "
        "even where this is absent and so 0 |\n"
        "| look | u8 | `x` is its low four bits and `y` its high ones, each less 7, and `z = 7 - "
        "abs(x) - abs(y)`. "
        "If `z < 0`, `x` and `y` keep their signs, with 0 as positive, and take the sizes `7 - "
        "abs(y)` and `7 - abs(x)`. The look is 18 times that. |\n\n",
        VX_MAX_HANDLES, VX_COARSE_UNITS / 2, VX_COARSE_UNITS);
    vx_doc_print(out, "| In the animation | Type | Meaning |\n| --- | --- | --- |\n"
                      "| model | varint | 0 for none |\n"
                      "| since | u16 | The low 16 bits of the tick at which the frame held |\n"
                      "| rate | u16 | Phase gained in each step; a cycle is 65,536 |\n"
                      "| entries | u8 | Counts starts of states, and wraps |\n"
                      "| frame | u8, u16, u8, u8 | State, phase, and the place in a blend: 0 to "
                      "255 across its samples' extent on each axis |\n"
                      "| fade | u8 | Its length in steps. The next two follow unless it is 0. |\n"
                      "| faded | u8 | Steps of it done at `since` |\n"
                      "| from | as frame | The pose that fades out, held still |\n");
}

void vx_doc_run_fields(vx_writer *out) {
    vx_doc_print(out,
                 "| Field | Type | Present if `head` has | Meaning |\n| --- | --- | --- | --- |\n"
                 "| head | u8 | always | The run is `(head & %d) + 1` steps long |\n"
                 "| move | direction | %d | As in `input` |\n"
                 "| look | direction | %d | As in `input` |\n"
                 "| buttons | u8 | %d | As in `input` |\n",
                 VX_RUN_LENGTH, VX_RUN_MOVE, VX_RUN_LOOK, VX_RUN_BUTTONS);
}

void vx_doc_value_types(vx_writer *out) {
    static const struct {
        const char *form;
        int max_bytes;
    } types[] = {
        [VX_VALUE_BOOL] = {"bool", 0},
        [VX_VALUE_INT] = {"i32", 0},
        [VX_VALUE_FLOAT] = {"f32", 0},
        [VX_VALUE_VEC3] = {"vec3", 0},
        [VX_VALUE_ID] = {"string: an identifier, or empty for none", 0},
        [VX_VALUE_TEXT] = {"string: text", VX_VALUE_TEXT_SIZE - 1},
        [VX_VALUE_ACTOR] = {"u64: an actor's id, or 0", 0},
        [VX_VALUE_DOUBLE] = {"f64", 0},
        [VX_VALUE_DVEC3] = {"three f64: x, y and z", 0},
        [VX_VALUE_JSON] = {"string: one JSON value", VX_VALUE_JSON_SIZE - 1},
    };
    _Static_assert(VX_COUNT(types) == VX_VALUE_TYPES, "describe the new type");
    vx_doc_print(out, "| Type | In the blob |\n| --- | --- |\n");
    for (int type = VX_VALUE_BOOL; type < VX_VALUE_TYPES; type++) {
        vx_doc_print(out, "| %d | %s", type, types[type].form);
        if (types[type].max_bytes)
            vx_doc_print(out, " of up to %d bytes", types[type].max_bytes);
        vx_doc_print(out, " |\n");
    }
}
