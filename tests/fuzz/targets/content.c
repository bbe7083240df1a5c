/* A mod's data files. What is accepted is also used, as the server or a client would. */
#include "proto/content.h"
#include "core/text.h"
#include "fuzz/fuzz.h"
#include "fuzz/game.h"
#include "fuzz/scratch.h"
#include "server/assets/phrase.h"
#include "world/ai/spawn_rules.h"
#include "world/animation/pose.h"
#include "world/animation/runner.h"
#include "world/blocks/shape_file.h"
#include "world/blocks/voxels_file.h"
#include "world/field/emitters.h"
#include "world/items/items_file.h"
#include "world/items/renames_file.h"
#include "world/level/class_file.h"
#include "world/terrain/recipe.h"

#define IN_MOD(file) "game/game/fuzz/" file

static vx_file file_of(vx_bytes input) {
    return (vx_file){(char *)"input", (uint8_t *)input.data, input.size};
}

static void *load(const vx_resource_type *type, vx_bytes input) {
    const vx_file file = file_of(input);
    void *instance = NULL;
    return FUZZ_ACCEPTS(type->load(&file, &(vx_id){"base:input"}, &instance)) ? instance : NULL;
}

static void check_pose(const vx_model *model, const vx_playback *playback, double tick) {
    vx_transform parts[VX_MAX_PARTS];
    vx_model_pose(model, playback, tick, parts);
    VX_EACH (box, &model->boxes) {
        const vx_vec3 corner = vx_transform_point(&parts[box->part], box->max);
        VX_ASSERT(isfinite(corner.x) && isfinite(corner.y) && isfinite(corner.z));
    }
}

static void animate(const vx_model *model) {
    vx_runner runner;
    vx_runner_start(&runner, model, 1);
    for (uint64_t tick = 0; tick < 16; tick++) {
        if (tick % 2)
            vx_runner_play(&runner, (uint8_t)(tick / 2 % model->machine->state_names.count), 2);
        runner.parameters[tick % VX_BUILTIN_PARAMETERS] = (float)tick / 4;
        runner.triggers = tick % 5 == 4;
        vx_runner_step(&runner, tick);
        check_pose(model, &runner.playback, (double)tick + 0.5);
    }
}

/* The model, and then its state machine if it names one. */
static void run_model(vx_bytes input) {
    vx_bytes first = {0};
    fuzz_take_piece(&input, &first);
    vx_model *model = load(&vx_model_resource, first);
    vx_machine *machine = load(&vx_machine_resource, input);
    if (model && (model->machine || (machine && FUZZ_ACCEPTS(vx_model_bind(model, machine)))))
        animate(model);
    if (model)
        vx_model_resource.free(model);
    if (machine)
        vx_machine_resource.free(machine);
}

static void sow_pair(const char *first, const char *second) {
    vx_writer seed = {0};
    const char *paths[] = {first, second};
    for (size_t i = 0; i < VX_COUNT(paths); i++) {
        vx_file file;
        FUZZ_OK(vx_vfs_read(fuzz_game_get()->vfs, paths[i], 1 << 20, &file));
        if (i)
            fuzz_end_piece(&seed);
        vx_write_raw(&seed, file.data, file.size);
        vx_file_free(&file);
    }
    fuzz_seed_written(&seed);
}

static void sow_model(void) {
    sow_pair("game/base/models/box.json", "game/base/animations/moods.json");
    fuzz_seed_files("config/mods/crystals/models/wisp.json");
}

static void run_shape(vx_bytes input) {
    vx_shape *shape = load(&vx_shape_resource, input);
    for (unsigned orientation = 0; shape && orientation < VX_ORIENTATIONS; orientation += 5) {
        const vx_shape turned = vx_shape_turn(shape, orientation);
        FUZZ_OK(vx_shape_check(&turned));
        VX_ASSERT(vx_shape_is_full(&turned) == vx_shape_is_full(shape));
    }
    free(shape);
}

static void sow_shape(void) {
    fuzz_seed_files(FUZZ_BASE "/shapes/*");
}

/* A client must take what the server took. */
static void check_descriptions(const vx_block_types *types) {
    vx_block_types *received = vx_block_types_create();
    vx_writer description = {0};
    for (uint32_t number = 0; number < types->all.count; number++) {
        description.size = 0;
        vx_block_type_write(&description, types->all.items[number]);
        FUZZ_OK(vx_block_types_read(received, number, vx_writer_bytes(&description)));
        VX_ASSERT(received->flags[number] == types->flags[number]);
    }
    vx_writer_free(&description);
    vx_block_types_destroy(received);
}

static void check_field(vx_block_types *types, vx_block block) {
    vx_world *world = vx_world_create(types);
    vx_fields *fields = vx_fields_create(world);
    vx_world_put_chunk(world, vx_i3(0, 0, 0), (vx_voxels){0});
    for (int i = 0; i < 27; i++)
        vx_fields_set_region(fields, vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1),
                             &(vx_emitter){.block = block}, i == 13);
    vx_writer encoded = {0};
    vx_field_cell *received;
    vx_field_cell_encode(vx_field_cell_of(world, vx_i3(0, 0, 0)), &encoded);
    FUZZ_OK(vx_field_cell_decode(vx_writer_bytes(&encoded), &received));
    free(received);
    vx_writer_free(&encoded);
    vx_fields_destroy(fields);
    vx_world_destroy(world);
}

static void check_dig_rules(const fuzz_game *game, const vx_block_types *types) {
    vx_items items = {0};
    fuzz_write_file(IN_MOD("items.json"), vx_text_bytes("{}"));
    fuzz_write_file(IN_MOD("recipes.json"), vx_text_bytes("{}"));
    const vx_item_sources sources = {game->vfs, types, (const char *[]){"fuzz"}, 1};
    if (!vx_items_load(&items, &sources))
        VX_EACH (rule, &items.dig_rules) {
            VX_ASSERT(rule->hardness >= 0 && rule->hardness <= VX_MAX_DIG_SECONDS);
            VX_EACH (drop, &rule->drops)
                VX_ASSERT(drop->item.text[0] && drop->min >= 0 && drop->min <= drop->max);
        }
    vx_items_free(&items);
}

static void run_block_types(vx_bytes input) {
    const fuzz_game *game = fuzz_game_get();
    fuzz_write_file(IN_MOD("voxels.json"), input);
    vx_block_types *types = vx_block_types_create();
    if (FUZZ_ACCEPTS(vx_block_types_load(types, game->resources, "fuzz"))) {
        check_descriptions(types);
        check_dig_rules(game, types);
        const vx_block last = vx_block_make((uint16_t)(types->all.count - 1), 7);
        if (vx_block_type_of(types, last)->emission.kind)
            check_field(types, last);
    } else {
        VX_ASSERT(types->all.count == 1);
    }
    vx_block_types_destroy(types);
    fuzz_write_file(IN_MOD("voxels.json"), vx_text_bytes("{}")); /* items are read with it */
    vx_resources_soft_purge(game->resources);
}

static void sow_block_types(void) {
    fuzz_seed_text(
        "{\"blocks\": {\"a\": {\"hardness\": 2, \"level\": 1, \"drops\": [\"a\", {\"item\":"
        "\"x:b\", \"count\": [0, 2], \"chance\": 0.5}]}}, \"changes\": {\"a\": {\"level\": 3},"
        "\"x:c\": {\"drops\": [{\"item\": \"a\", \"count\": 2}]}}}");
    fuzz_seed_text("{\"blocks\": {\"a\": {\"concealed_as\": \"b\"}, \"b\": {}}}");
    fuzz_seed_text(
        "{\"format\": 1, \"blocks\": {\"a\": {\"shape\": \"base:stair\", \"light\": 9,"
        "\"texture\": {\"all\": \"a\", \"+x\": \"b\"}, \"sounds\": {\"step\": \"c\"}, \"tags\": "
        "[\"d\"], \"solid\": true, \"generate\": [{\"solidity\": [0, null], \"weight\": 2}]}}}");
    fuzz_seed_text("{\"blocks\": {\"a\": {\"field\": {\"kind\": \"radial\", \"strength\": 15,"
                   "\"full_reach\": 2, \"reach\": 20}}}}");
    fuzz_seed_text("{\"blocks\": {\"a\": {\"field\": {\"kind\": \"box\", \"acceleration\":"
                   "[0, -20, 0], \"min\": [-8, 0, -8], \"max\": [7, 31, 7]}}}}");
}

static void run_class(vx_bytes input) {
    fuzz_write_file(IN_MOD("classes/input.json"), input);
    vx_engine *engine = fuzz_game_start();
    if (FUZZ_ACCEPTS(vx_class_load(engine->level, &(vx_id){"fuzz:input"}))) {
        const vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(vx_i3(1, 0, 1)));
        FUZZ_OK(vx_level_spawn(engine->level, "fuzz:input", &def, NULL));
        FUZZ_OK(vx_level_spawn(engine->level, "base:walker", &def, NULL));
        fuzz_game_play(engine);
    }
    vx_engine_destroy(engine);
}

static void sow_class(void) {
    fuzz_seed_text(
        "{\"components\": {\"item\": {\"item\": \"base:stone\", \"count\": 3, \"wear\": 1,"
        "\"data\": {\"b\": 1, \"a\": [2]}}}}");
    fuzz_seed_text("{\"format\": 1, \"persistent\": false, \"components\": {"
                   "\"body\": {\"width\": 0.7, \"height\": 0.9, \"weight\": 25, \"step_height\": 1,"
                   "\"walk_speed\": 6}, \"controller\": {\"sight\": 16, \"halt\": 2, \"flee\": 1,"
                   "\"field_of_view\": 300, \"memory\": 1, \"wander_speed\": 1}}}");
    fuzz_seed_text(
        "{\"components\": {\"health\": {\"max_health\": 10, \"health\": 2}, \"animator\":"
        "{\"model\": \"base:box\", \"speed\": 1, \"parameters\": \"mood=1\"}}}");
    fuzz_seed_text("{\"components\": {\"audio_source\": {\"sound\": \"base:tick\", \"pitch\": 1},"
                   "\"trigger\": {\"size\": [2, 2, 2], \"classes\": \"walker\", \"damage\": 1}}}");
}

static void run_spawn_rules(vx_bytes input) {
    const fuzz_game *game = fuzz_game_get();
    static vx_engine *engine;
    if (!engine)
        engine = fuzz_game_start();
    fuzz_write_file(IN_MOD("spawns.json"), input);
    vx_spawn_rules rules = {0};
    if (!FUZZ_ACCEPTS(
            vx_spawn_rules_load(&rules, game->vfs, "fuzz", engine->factory, game->generator, NULL)))
        VX_ASSERT(rules.count == 0);
    VX_EACH (rule, &rules) {
        VX_ASSERT(rule->group.min >= 1 && rule->group.min <= rule->group.max);
        VX_ASSERT(rule->group.max <= VX_MAX_SPAWN_GROUP && rule->weight <= VX_MAX_SPAWN_WEIGHT);
        FUZZ_OK(vx_spawn_rule_physique(rule, engine->factory, &(vx_physique){0}));
    }
    vx_spawn_rules_free(&rules);
}

static void sow_spawn_rules(void) {
    fuzz_seed_text("{\"format\": 1, \"spawns\": [{\"class\": \"base:walker\", \"biomes\":"
                   "[\"base:meadow\"], \"light\": [0, 15], \"weight\": 10, \"group\": [1, 3]},"
                   "{\"class\": \"base:speaker\", \"place\": \"air\", \"light\": 0}]}");
}

static void check_chunk(const vx_generator *generator, vx_ivec3 chunk) {
    vx_voxels voxels = vx_generate_chunk(generator, chunk);
    const vx_chunk_set empty =
        vx_generator_empty_chunks(generator, NULL, vx_region_of_chunk(chunk));
    VX_ASSERT(!vx_chunk_set_has(&empty, vx_chunk_index(chunk)) || vx_voxels_are_air(&voxels));
    for (size_t i = 0; i < voxels.palette_count; i++)
        VX_ASSERT(vx_block_type_number(voxels.palette[i]) < vx_generator_type_count(generator));
    vx_voxels_free(&voxels);
}

static void run_recipe(vx_bytes input) {
    vx_generator *generator;
    if (!FUZZ_ACCEPTS(vx_generator_create(input, &generator)))
        return;
    const vx_pos spawn = vx_generator_spawn(generator, 0);
    VX_ASSERT(vx_pos_valid(spawn));
    vx_generator_biome(generator, vx_pos_block(spawn));
    check_chunk(generator, vx_i3_sub(spawn.chunk, vx_i3(0, 1, 0)));
    const int32_t edge = VX_WORLD_LIMIT / VX_CHUNK_SIDE;
    check_chunk(generator, vx_i3(edge - 1, -edge, -edge));
    vx_generator_destroy(generator);
}

static void sow_recipe(void) {
    const fuzz_game *game = fuzz_game_get();
    static const vx_id terrains[] = {{"base:flat"}, {"base:balls"}};
    for (size_t i = 0; i < VX_COUNT(terrains); i++) {
        vx_writer recipe = {0};
        FUZZ_OK(vx_recipe_build(game->vfs, game->types, &terrains[i], (const char *[]){"base"}, 1,
                                1, &recipe));
        fuzz_seed_written(&recipe);
    }
}

/* The terrain, and then the biomes. */
static void run_terrain(vx_bytes input) {
    const fuzz_game *game = fuzz_game_get();
    vx_bytes first = {0};
    fuzz_take_piece(&input, &first);
    fuzz_write_file("game/game/base/terrains/input.json", first);
    fuzz_write_file(IN_MOD("biomes.json"), input);
    vx_writer recipe = {0};
    if (FUZZ_ACCEPTS(vx_recipe_build(game->vfs, game->types, &(vx_id){"base:input"},
                                     (const char *[]){"fuzz"}, 1, 1, &recipe))) {
        vx_recipe stored = {0};
        FUZZ_OK(vx_recipe_read(vx_writer_bytes(&recipe), &stored));
        vx_recipe_free(&stored);
        run_recipe(vx_writer_bytes(&recipe));
    }
    vx_writer_free(&recipe);
}

static void sow_terrain(void) {
    sow_pair("game/base/terrains/flat.json", "game/base/biomes.json");
    sow_pair("game/base/terrains/balls.json", "game/base/biomes.json");
}

static void run_locale(vx_bytes input) {
    fuzz_write_file(IN_MOD("locale/ru.json"), input);
    vx_mods mods = {.vfs = fuzz_game_get()->vfs};
    vx_array_push(&mods.all, (vx_mod){.name = (char *)"fuzz"});
    vx_locales locales = {0};
    if (FUZZ_ACCEPTS(vx_locales_load(&locales, &mods, NULL))) {
        vx_writer values = {0}, phrase = {0};
        vx_write_string(&values, "n");
        const size_t begun = vx_write_begin_blob(&values);
        vx_write_number_phrase(&values, (double)input.size);
        vx_write_end_blob(&values, begun);
        FUZZ_OK(vx_write_translated_phrase(&phrase, "fuzz", "{n} a", vx_writer_bytes(&values)));
        char text[12];
        vx_phrase_show(&locales, vx_writer_bytes(&phrase), "ru-RU", false, text, sizeof text);
        VX_ASSERT(vx_text_is_printable(text));
        vx_writer_free(&values);
        vx_writer_free(&phrase);
    }
    vx_locales_free(&locales);
    vx_array_free(&mods.all);
}

static void sow_locale(void) {
    fuzz_seed_text("{\"format\": 1, \"b\": \"\", \"{n} a\": \"\\u044f{n}\\n{ {n} \\u044f\"}");
    fuzz_seed_text("{\"{n} a\": {\"one\": \"b\", \"few\": \"{n}{count}\", \"other\": \"{n} c\"}}");
}

/* A client must take each recipe, and what is needed must match it. */
static void check_item_recipe(const vx_items *items, const vx_item_recipe *recipe) {
    vx_writer sent = {0};
    vx_item_recipe received;
    vx_write_item_recipe(&sent, recipe);
    FUZZ_OK(vx_read_item_recipe(vx_writer_bytes(&sent), &received));
    vx_writer_free(&sent);
    vx_stack grid[VX_GRID_SLOTS] = {0};
    for (int i = 0; i < recipe->need_count; i++) {
        const int slot = recipe->width ? i / recipe->width * VX_GRID_SIDE + i % recipe->width : i;
        VX_EACH (type, &items->types.all)
            if (vx_item_filter_matches(&recipe->needs[i], *type))
                grid[slot] = (vx_stack){.type = *type, .count = 1};
        if (recipe->needs[i].is_tag && !grid[slot].count)
            return;
    }
    VX_ASSERT(vx_item_recipe_matches(&received, grid, VX_GRID_SLOTS));
}

/* The items, and then the recipes. */
static void run_items(vx_bytes input) {
    const fuzz_game *game = fuzz_game_get();
    vx_bytes first = {0};
    fuzz_take_piece(&input, &first);
    fuzz_write_file(IN_MOD("items.json"), first);
    fuzz_write_file(IN_MOD("recipes.json"), input);
    vx_items items = {0};
    const vx_item_sources sources = {game->vfs, game->types, (const char *[]){"base", "fuzz"}, 2};
    if (FUZZ_ACCEPTS(vx_items_load(&items, &sources)))
        VX_EACH (recipe, &items.recipes)
            check_item_recipe(&items, recipe);
    vx_items_free(&items);
}

static void sow_items(void) {
    static const char types[] =
        "{\"items\": {\"a\": {\"name\": \"A\", \"icon\": \"a\", \"uses\": 9, \"tags\": [\"t\"],"
        "\"tool\": {\"speeds\": {\"t\": 2}, \"level\": 1}}, \"b\": {\"places\": \"base:stair\"},"
        "\"base:stone\": {\"stack\": 5, \"properties\": {\"p\": [1]}}}}";
    static const char recipes[] =
        "{\"recipes\": {\"r\": {\"shape\": [\" AB\", \" A\"], \"key\": {\"A\": \"#t\", \"B\": "
        "\"b\"},"
        "\"makes\": \"a\"}, \"s\": {\"kind\": \"k\", \"needs\": [\"a\", \"#t\"], \"makes\": \"b\","
        "\"count\": 2, \"seconds\": 3}}}";
    vx_writer seed = {0};
    vx_write_raw(&seed, types, strlen(types));
    fuzz_end_piece(&seed);
    vx_write_raw(&seed, recipes, strlen(recipes));
    fuzz_seed_written(&seed);
}

/* The renames that the save remembers, and then the file. */
static void run_renames(vx_bytes input) {
    const fuzz_game *game = fuzz_game_get();
    vx_bytes first = {0};
    fuzz_take_piece(&input, &first);
    fuzz_write_file(IN_MOD("items.json"), vx_text_bytes("{\"items\": {\"i\": {}}}"));
    fuzz_write_file(IN_MOD("renames.json"), input);
    vx_block_types *types = vx_block_types_copy(game->types);
    FUZZ_OK(vx_block_types_reserve(types, &(vx_id){"x:a"}, NULL));
    vx_reader saved = vx_reader_of(first);
    vx_read_renames(&saved, &types->renames);
    if (saved.failure)
        vx_renames_free(&types->renames);
    if (FUZZ_ACCEPTS(vx_block_types_load_mods(types, game->resources,
                                              (const char *[]){"base", "fuzz"}, 2, "none"))) {
        vx_writer record = {0};
        vx_write_renames(&record, &types->renames);
        vx_reader reader = vx_reader_of(vx_writer_bytes(&record));
        vx_renames read = {0};
        vx_read_renames(&reader, &read);
        FUZZ_OK(vx_reader_check(&reader));
        FUZZ_OK(vx_renames_check_reload(types, &(vx_item_types){0}, &read));
        VX_EACH (number, &types->successors)
            VX_ASSERT(vx_block_successor(&types->successors, *number) == *number);
        vx_renames_free(&read);
        vx_writer_free(&record);
    }
    vx_block_types_destroy(types);
    fuzz_write_file(IN_MOD("renames.json"), vx_text_bytes("{}"));
}

static void sow_renames(void) {
    static const char file[] =
        "{\"format\": 1, \"blocks\": {\"x:b\": \"c\", \"c\": {\"to\": \"base:stone\","
        "\"take_data\": true}}, \"items\": {\"d\": \"e\", \"e\": \"i\", \"f\": \"c\"}}";
    vx_renames remembered = {0};
    vx_rename_table_put(&remembered.blocks, &(vx_rename){{"x:a"}, {"x:b"}, true});
    vx_rename_table_put(&remembered.items, &(vx_rename){{"x:a"}, {"x:b"}, false});
    vx_writer seed = {0};
    vx_write_renames(&seed, &remembered);
    fuzz_end_piece(&seed);
    vx_write_raw(&seed, file, strlen(file));
    fuzz_seed_written(&seed);
    vx_renames_free(&remembered);
}

const fuzz_target fuzz_content_target = {
    "content",
    .max_size = 3000,
    .quick_mutations = 2000,
    .decoders = {{run_model, sow_model},
                 {run_shape, sow_shape},
                 {run_block_types, sow_block_types},
                 {run_class, sow_class},
                 {run_spawn_rules, sow_spawn_rules},
                 {run_recipe, sow_recipe},
                 {run_terrain, sow_terrain},
                 {run_locale, sow_locale},
                 {run_items, sow_items},
                 {run_renames, sow_renames}},
};
