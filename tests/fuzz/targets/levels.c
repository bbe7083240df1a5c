/* Level files: loaded, saved and loaded again, and played. */
#include "fuzz/fuzz.h"
#include "fuzz/game.h"
#include "world/block_data/level_contents.h"
#include "world/level/level_file.h"

static vx_err load(vx_level *level, vx_bytes text, const vx_ivec3 *origin, vx_level_plan *plan) {
    VX_TRY(vx_level_plan_parse("a.json", text, origin, plan));
    VX_TRY(vx_level_plan_resolve_blocks(plan, level->world->types));
    VX_TRY(vx_level_plan_resolve_actors(plan, level, SIZE_MAX));
    VX_TRY(vx_level_plan_check_room(plan, level));
    return vx_level_plan_spawn(plan, level, SIZE_MAX);
}

static void check_blocks(const vx_level_plan *plan, const vx_block_types *types) {
    const size_t volume = vx_level_box_volume(plan->box);
    for (size_t i = 0; i < volume; i += 1 + volume / 4096)
        VX_ASSERT(plan->cells[i] < plan->palette.count);
    VX_ASSERT(!volume || vx_block_in_world(vx_level_box_block(plan->box, 0)));
    VX_ASSERT(!volume || vx_block_in_world(vx_level_box_block(plan->box, volume - 1)));
    VX_EACH (block, &plan->palette)
        VX_ASSERT(vx_block_valid(types, *block));
}

static void check_round_trip(const vx_level *level) {
    vx_level_capture capture;
    vx_writer text = {0};
    FUZZ_OK(vx_level_capture_take(level, (vx_level_box){0}, &capture));
    FUZZ_OK(vx_level_capture_describe(&capture, level->factory, SIZE_MAX));
    FUZZ_OK(vx_level_capture_format(&capture, &text));
    vx_engine *other = fuzz_game_start();
    vx_level_plan plan;
    FUZZ_OK(load(other->level, vx_writer_bytes(&text), NULL, &plan));
    VX_ASSERT(other->level->actors.count == capture.actors.count);
    vx_level_plan_free(&plan);
    vx_engine_destroy(other);
    vx_writer_free(&text);
    vx_level_capture_free(&capture);
}

/* What is accepted can be written, and read again. */
static void check_contents(const vx_level_plan *plan) {
    vx_level_contents contents = {0}, again = {0};
    if (FUZZ_ACCEPTS(vx_level_contents_parse(&contents, vx_json_get(plan->root, "blocks"),
                                             plan->box.size))) {
        vx_writer text = {0};
        vx_json *root;
        vx_write_raw(&text, "{\"a\": 0", strlen("{\"a\": 0"));
        vx_level_contents_format(&contents, &text);
        vx_write_u8(&text, '}');
        FUZZ_OK(vx_json_parse_deep("b.json", vx_writer_bytes(&text), 2 * VX_JSON_MAX_DEPTH, &root));
        FUZZ_OK(vx_level_contents_parse(&again, root, plan->box.size));
        VX_ASSERT(again.blocks.count == contents.blocks.count);
        vx_json_free(root);
        vx_writer_free(&text);
    }
    vx_level_contents_free(&contents);
    vx_level_contents_free(&again);
}

static void try_at(vx_bytes text, const vx_ivec3 *origin) {
    vx_level_plan plan;
    const bool well_formed = FUZZ_ACCEPTS(vx_level_plan_parse("a.json", text, origin, &plan));
    if (well_formed)
        check_contents(&plan);
    vx_level_plan_free(&plan);
    if (!well_formed) /* most are not, and need no engine */
        return;
    vx_engine *engine = fuzz_game_start();
    if (FUZZ_ACCEPTS(load(engine->level, text, origin, &plan))) {
        check_blocks(&plan, engine->level->world->types);
        check_round_trip(engine->level);
        fuzz_game_play(engine);
    } else {
        VX_ASSERT(engine->level->actors.count == 0);
    }
    vx_level_plan_free(&plan);
    vx_engine_destroy(engine);
}

static void run_in_place(vx_bytes input) {
    try_at(input, NULL);
}

static void run_at_the_edge(vx_bytes input) {
    const vx_ivec3 origin = vx_i3(VX_WORLD_LIMIT - 4, -VX_WORLD_LIMIT, 0);
    try_at(input, &origin);
}

static void sow(void) {
    fuzz_seed_files(FUZZ_DATA "/levels/*");
}

const fuzz_target fuzz_levels_target = {
    "levels",
    .max_size = 2000,
    .quick_mutations = 1500,
    .decoders = {{run_in_place, sow}, {run_at_the_edge, sow}},
};
