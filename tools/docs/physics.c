/* Test vectors for those who predict: a field cell with samples of it, and steps of a body. */
#include "world/physics/physics.h"

#include <inttypes.h>

#include "core/number.h"
#include "regions.h"
#include "world/field/field.h"

static void print_floats(vx_writer *out, vx_vec3 values) {
    vx_doc_print(out, " %s, %s, %s |", VX_NUMBER(values.x), VX_NUMBER(values.y),
                 VX_NUMBER(values.z));
}

static void print_integers(vx_writer *out, vx_ivec3 values) {
    vx_doc_print(out, " %d, %d, %d |", values.x, values.y, values.z);
}

/* ---- A cell ---- */

static vx_field_cell *uneven_cell(void) {
    enum { SIDE = VX_FIELD_LATTICE_SIDE };
    vx_ivec3 lattice[VX_FIELD_LATTICE_POINTS], blocks[VX_CHUNK_VOLUME] = {0};
    for (int n = 0; n < VX_FIELD_LATTICE_POINTS; n++) {
        const int i = n % SIDE, j = n / SIDE % SIDE, k = n / (SIDE * SIDE);
        lattice[n] = vx_i3(13 * i - 7 * j * k, 3 * j * j - 20480, 3 * i * k);
    }
    blocks[vx_block_index(vx_i3(5, 6, 7))] = vx_i3(1024, 0, -512);
    return vx_field_cell_create(vx_i3(0, 0, 0), blocks, lattice);
}

void vx_doc_cell_samples(vx_writer *out) {
    static const vx_ivec3 offsets[] = {
        {{0, 0, 0}},
        {{100001, 700003, 333333}},
        {{327679, 393216, 458752}}, /* one unit short of the block that has a value */
        {{327680, 393216, 458752}},
        {{393215, 458751, 524287}},
        {{1048575, 1048575, 1048575}},
    };
    vx_field_cell *cell = uneven_cell();
    vx_writer encoded = {0};
    vx_field_cell_encode(cell, &encoded);
    vx_doc_print(out, "Lattice point (i, j, k) is (13i - 7jk, 3j² - 20480, 3ik). Block (5, 6, 7) "
                      "has (1024, 0, -512), and the others have zero.\n\nCell: `");
    vx_doc_hex(out, vx_writer_bytes(&encoded));
    vx_doc_print(out, "`\n\n| Offset in the chunk, in 1/65536 m | Field in m/s² |\n"
                      "| --- | --- |\n");
    for (size_t i = 0; i < VX_COUNT(offsets); i++) {
        vx_doc_print(out, "|");
        print_integers(out, offsets[i]);
        print_floats(out, vx_field_cell_sample(cell, offsets[i]));
        vx_doc_print(out, "\n");
    }
    vx_writer_free(&encoded);
    free(cell);
}

/* ---- Steps ---- */

/* A floor, a ledge and a wall: the lowest block of each, and its highest. */
static const vx_ivec3 solids[][2] = {
    {{{-16, -8, -16}}, {{15, -1, 15}}},
    {{{4, 0, -16}}, {{7, 0, 15}}},
    {{{8, 0, -16}}, {{8, 5, 15}}},
};

typedef struct physics_case {
    const char *label;
    int steps;
    vx_ivec3 field; /* m/s² */
    vx_ivec3 move;  /* as in an `input` */
    vx_vec3 feet, velocity;
    bool grounded, jump, floats;
    float field_strength; /* 0 stands for 1 */
    vx_ivec3 knock_back;  /* m/s, before the first step */
} physics_case;

/* clang-format off */
#define DOWN .field = {{0, -20, 0}}
static const physics_case cases[] = {
    {"Walk", 10, DOWN, {{90, 0, -90}}, {{0.5f, 0, 0.5f}}, .grounded = true},
    {"Jump and steer", 20, DOWN, {{0, 0, 127}}, {{0.5f, 0, 0.5f}}, .grounded = true, .jump = true},
    {"Fall and land", 40, DOWN, .feet = {{0.5f, 2, 0.5f}}, .velocity = {{0.25f, 0, -3}}},
    {"Step up", 8, DOWN, {{127, 0, 0}}, {{3.5f, 0, 0.5f}}, .grounded = true},
    {"Land against the ledge, without stepping up", 1, DOWN, {{127, 0, 0}},
     {{3.6875f, 0.015625f, 0.5f}}, .velocity = {{5, -2, 0}}},
    {"Step down by exactly `lift`", 14, DOWN, {{-127, 0, 0}}, {{4.5f, 1, 0.5f}}, .grounded = true},
    {"Walk off the wall", 20, DOWN, {{127, 0, 0}}, {{8.5f, 6, 0.5f}}, .grounded = true},
    {"Slide along the wall", 20, DOWN, {{127, 0, 40}}, {{7.5f, 1, 0.5f}}, .grounded = true},
    {"Climb the wall", 20, {{10, -20, 0}}, {{127, 0, 0}}, {{7.5f, 1, 0.5f}}, .grounded = true},
    {"Turn beside the wall", 5, {{20, -2, 0}}, .feet = {{7.5f, 1, 0.5f}}, .grounded = true},
    {"Escape", 1, DOWN, .feet = {{0.5f, -0.625f, 0.5f}}},
    {"Rise when buried", 3, DOWN, .feet = {{0.5f, -5, 0.5f}}},
    {"Fly in a weak field", 20, {{0, -1, 0}}, {{30, 120, 0}}, {{0.5f, 3, 0.5f}}, .grounded = false},
    {"Float", 10, DOWN, {{-50, 100, 20}}, {{0.5f, 3, 0.5f}}, .floats = true},
    {"Jump in a weakened field", 30, DOWN, {{0, 0, 127}}, {{0.5f, 0, 0.5f}}, .grounded = true, .jump = true,
     .field_strength = 0.3f},
    {"Fly in a field made weak", 20, DOWN, {{30, 120, 0}}, {{0.5f, 3, 0.5f}}, .field_strength = 0.1f},
    {"Be knocked off the ground", 20, DOWN, {{0, 0, 127}}, {{0.5f, 0, 0.5f}}, {{0.3f, 0, 1.7f}}, .grounded = true,
     .knock_back = {{-4, 6, 1}}},
    {"Be knocked along the ground", 3, DOWN, .feet = {{0.5f, 0, 0.5f}}, .grounded = true,
     .knock_back = {{-6, 0, 2}}},
};
/* clang-format on */

static vx_world *build_world(vx_block_types *types) {
    const vx_block_type stone = vx_block_type_default(&(vx_id){"m:stone"});
    uint16_t number = 0;
    vx_err err = vx_block_types_define(types, &stone, &number);
    vx_world *world = vx_world_create(types);
    for (int n = 0; n < 8; n++)
        vx_world_put_chunk(world, vx_i3(-(n & 1), -(n >> 1 & 1), -(n >> 2)), (vx_voxels){0});
    for (size_t i = 0; i < VX_COUNT(solids); i++)
        for (int z = solids[i][0].z; z <= solids[i][1].z; z++)
            for (int y = solids[i][0].y; y <= solids[i][1].y; y++)
                for (int x = solids[i][0].x; x <= solids[i][1].x && !err; x++)
                    err = vx_world_set_block(world, vx_i3(x, y, z), number, VX_AUTHOR_SERVER);
    VX_ASSERT(!err);
    return world;
}

static void print_motion(vx_writer *out, const vx_motion *motion) {
    vx_doc_print(out, " %" PRId64 ", %" PRId64 ", %" PRId64 " |", vx_pos_units(motion->position, 0),
                 vx_pos_units(motion->position, 1), vx_pos_units(motion->position, 2));
    print_floats(out, motion->velocity);
    vx_doc_print(out, " %d | %d |\n", motion->up, motion->grounded);
}

static void print_flags(vx_writer *out, const physics_case *test) {
    const vx_ivec3 knock = test->knock_back;
    vx_doc_print(out, " %s", test->jump ? "jump" : test->floats ? "floats" : "");
    if (test->field_strength > 0)
        vx_doc_print(out, "%sfield_strength %s", test->jump ? "; " : "",
                     VX_NUMBER(test->field_strength));
    if (vx_i3_length_squared(knock))
        vx_doc_print(out, "knock_back %d, %d, %d", knock.x, knock.y, knock.z);
    vx_doc_print(out, " | 0 |");
}

static void print_case(vx_writer *out, vx_world *world, const physics_case *test) {
    for (int n = 0; n < 8; n++) {
        vx_chunk *chunk = vx_world_chunk(world, vx_i3(-(n & 1), -(n >> 1 & 1), -(n >> 2)));
        free(chunk->field);
        chunk->field = vx_field_cell_create(vx_i3_scale(test->field, VX_FIELD_UNITS), NULL, NULL);
    }
    vx_physique physique = vx_player_physique();
    physique.floats = test->floats;
    physique.field_strength = test->field_strength > 0 ? test->field_strength : 1;
    const vx_intent intent = {
        vx_v3((float)test->move.x / 127, (float)test->move.y / 127, (float)test->move.z / 127),
        test->jump};
    vx_motion motion = {.position = vx_pos_move(vx_pos_of_block(vx_i3(0, 0, 0)), test->feet),
                        .velocity = test->velocity,
                        .up = 2,
                        .grounded = test->grounded};
    vx_doc_print(out, "| %s |", test->label);
    print_integers(out, test->field);
    print_integers(out, test->move);
    print_flags(out, test);
    print_motion(out, &motion);
    if (vx_i3_length_squared(test->knock_back))
        motion.velocity = vx_v3_add(motion.velocity, vx_i3_to_v3(test->knock_back));
    for (int step = 0; step < test->steps; step++) {
        const bool moved = vx_physics_step(world, &physique, intent, &motion);
        VX_ASSERT(moved);
    }
    vx_doc_print(out, "| | | | | %d |", test->steps);
    print_motion(out, &motion);
}

void vx_doc_physics_steps(vx_writer *out) {
    const vx_physique player = vx_player_physique();
    vx_doc_print(out,
                 "The body has `width` %s, `height` %s, `walk_speed` %s, `jump_speed` %s, "
                 "`step_height` %s and `steering` %s. These blocks are full cubes, and the rest is "
                 "air:\n\n",
                 VX_NUMBER(player.width), VX_NUMBER(player.height), VX_NUMBER(player.walk_speed),
                 VX_NUMBER(player.jump_speed), VX_NUMBER(player.step_height),
                 VX_NUMBER(player.steering));
    for (size_t i = 0; i < VX_COUNT(solids); i++)
        vx_doc_print(out, "- (%d, %d, %d) to (%d, %d, %d), both included\n", solids[i][0].x,
                     solids[i][0].y, solids[i][0].z, solids[i][1].x, solids[i][1].y,
                     solids[i][1].z);
    vx_doc_print(out, "\n| Case | Field in m/s² | `move` | Flags | After steps | Feet in 1/65536 m "
                      "| Velocity | Up | Grounded |\n"
                      "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
    vx_block_types *types = vx_block_types_create();
    vx_world *world = build_world(types);
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        print_case(out, world, &cases[i]);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}
