/* Matches in temporary worlds, made from a level and from a template, while others play on. */
#include <math.h>
#include <stdio.h>

#include "bench.h"
#include "core/file.h"
#include "core/random.h"
#include "players.h"

enum {
    SIDE = 128,
    HEIGHT = 32,
    WALL_HEIGHT = 24,
    HOUSE_SPACING = 16,
    HOUSE_SIDE = 9,
    CREATURES = 64,
    MAX_PLAYERS = 1000,
    PATIENCE_SECONDS = 60,
};

#define BLOCKS(X) X(air) X(stone) X(dirt) X(grass) X(brick) X(planks) X(glass) X(lamp)
#define NUMBER(name) BLOCK_##name,
enum { BLOCKS(NUMBER) };

/* Houses of several storeys, with windows and lamps. */
static int house_block(int x, int y, int z) {
    const int across = x % HOUSE_SPACING - 3, along = z % HOUSE_SPACING - 3;
    const int top = 16 + 5 * ((x / HOUSE_SPACING * 3 + z / HOUSE_SPACING) % 4);
    if (across < 0 || along < 0 || across >= HOUSE_SIDE || along >= HOUSE_SIDE || y > top)
        return BLOCK_air;
    if (across % (HOUSE_SIDE - 1) == 0 || along % (HOUSE_SIDE - 1) == 0)
        return y % 5 == 3 && (across + along) % 2 ? BLOCK_glass : BLOCK_brick;
    if (y % 5 != 1)
        return BLOCK_air;
    return across == HOUSE_SIDE / 2 && along == HOUSE_SIDE / 2 ? BLOCK_lamp : BLOCK_planks;
}

/* Those stand on mottled hills, within a wall. */
static int block_at(int x, int y, int z) {
    const int ground = 7 + (int)(2 * sin(x / 7.0) + 2 * cos(z / 9.0));
    const bool speck = vx_mix64((uint64_t)(y * SIDE + z) * SIDE + (uint64_t)x) % 5 == 0;
    if (y == 0)
        return BLOCK_stone;
    if (x % (SIDE - 1) == 0 || z % (SIDE - 1) == 0)
        return y < WALL_HEIGHT ? BLOCK_brick : BLOCK_air;
    if (y < ground)
        return y < ground - 2 && !speck ? BLOCK_stone : BLOCK_dirt;
    return y == ground ? BLOCK_grass : house_block(x, y, z);
}

static json_t *row_at(int y, int z) {
    char text[8 * SIDE];
    int size = 0;
    for (int x = 0, end = 0; x < SIDE; x = end) {
        const int block = block_at(x, y, z);
        while (end < SIDE && block_at(end, y, z) == block)
            end++;
        size += snprintf(text + size, sizeof text - (size_t)size, " %d*%d", end - x, block);
    }
    return json_string(text + 1);
}

static json_t *describe_level(void) {
    json_t *layers = json_array(), *palette = json_array(), *actors = json_array();
#define ENTRY(name) json_array_append_new(palette, json_pack("{ss}", "id", "base:" #name));
    BLOCKS(ENTRY)
    for (int y = 0; y < HEIGHT; y++) {
        json_t *rows = json_array();
        for (int z = 0; z < SIDE; z++)
            json_array_append_new(rows, row_at(y, z));
        json_array_append_new(layers, rows);
    }
    for (int i = 0; i < CREATURES; i++)
        json_array_append_new(actors, json_pack("{ss s[iii]}", "class", "base:walker", "position",
                                                i % 8 * HOUSE_SPACING + 14, 13,
                                                i / 8 * HOUSE_SPACING + 14));
    return json_pack("{si s[iii] so s{s[iii] so so}}", "format", 1, "origin", 0, 0, 0, "actors",
                     actors, "blocks", "size", SIDE, HEIGHT, SIDE, "layers", layers, "palette",
                     palette);
}

/* The mod `town`, with the level `town:arena`. */
static vx_err write_mod(const char *user_dir) {
    char *levels = vx_format("%s/mods/town/levels", user_dir);
    char *manifest = vx_format("%s/../mod.conf", levels);
    char *path = vx_format("%s/arena.json", levels);
    json_t *level = describe_level();
    vx_err err = vx_file_make_dirs(levels);
    if (!err)
        err = vx_file_write(manifest, vx_text_bytes("version = 1.0\n"), 0600);
    if (!err && json_dump_file(level, path, JSON_INDENT(1)))
        err = vx_file_fail("write", path);
    json_decref(level);
    free(levels);
    free(manifest);
    free(path);
    return err;
}

static vx_err await_matches(vx_bench_session *session, int count, json_t **times) {
    for (int tenths = 0; tenths < PATIENCE_SECONDS * 10; tenths++) {
        VX_TRY(vx_bench_session_ask_mod(session, VX_WORDS("match-times"), times));
        if (vx_bench_figure(*times, "played") == count)
            return VX_OK;
        json_decref(*times);
        VX_TRY(vx_bench_session_play(session, 0.1));
    }
    return vx_fail(VX_ERR_TIMEOUT, "the matches did not end within %d s", PATIENCE_SECONDS);
}

/* A match takes about a second. */
static vx_err measure(vx_bench_session *session, double seconds, const char *source,
                      const char *prefix) {
    const int matches = VX_MAX((int)seconds - 1, 1);
    char count[16];
    snprintf(count, sizeof count, "%d", matches);
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("matches", source, count), NULL));
    VX_TRY(vx_bench_session_begin(session, seconds));
    VX_TRY(vx_bench_session_end(session));
    vx_bench_print_steps(session->profile, prefix);
    const char *name;
    json_t *times, *value;
    VX_TRY(await_matches(session, matches, &times));
    json_object_foreach (times, name, value) {
        printf("%s%s %.0f\n", prefix, name, json_number_value(value));
    }
    const double actors = vx_bench_figure(times, "actors");
    json_decref(times);
    return actors == CREATURES
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "the arena had %.0f of %d creatures", actors, CREATURES);
}

static vx_err run(vx_bench_session *session, vx_bench_size size) {
    VX_TRY(write_mod(session->folder));
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("reload-mod", "town"), NULL));
    VX_TRY(vx_bench_session_ask(session, VX_WORDS("template", "town:arena"), NULL));
    VX_TRY(vx_bench_players_arrive(session, size, &vx_build_scenario));
    VX_TRY(measure(session, size.seconds, "town:arena", "level_"));
    return measure(session, size.seconds, "template", "template_");
}

vx_err vx_bench_arena(const vx_args *args) {
    vx_bench_size size;
    vx_bench_session *session;
    VX_TRY(vx_bench_read_size(args, (vx_bench_size){50, 6}, (vx_bench_size){1, 1}, MAX_PLAYERS,
                              &size));
    const vx_err err = vx_bench_players_open(args, size.count, 1, VX_BENCH_MOD, &session);
    return vx_bench_session_close(session, err ? err : run(session, size));
}
