/* One seed: a few spells of trouble, each followed by a calm, a stop or a crash. */
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "core/log.h"
#include "simulation.h"

enum {
    MOVE_STEPS = 16,
    SPELLS = 3,
    MAX_SPELL_STEPS = 450,
    LAST_STEPS = 50,
    PATIENCE_STEPS = 2000,
    LOG_TAIL = 3000
};

static vx_writer server_log;

static void keep_line(void *user, vx_log_level level, const char *line) {
    (void)user;
    vx_write_raw(&server_log, line, strlen(line));
    vx_write_u8(&server_log, '\n');
    if (level == VX_LOG_ERROR && !strstr(line, "cannot save, and will keep trying"))
        sim_fail("the server logged an error");
}

void sim_fail(const char *format, ...) {
    const size_t shown = VX_MIN(server_log.size, LOG_TAIL);
    if (shown)
        fwrite(server_log.data + server_log.size - shown, 1, shown, stderr);
    va_list arguments;
    va_start(arguments, format);
    fputs("FAULT: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}

static void make_trouble(simulation *sim, unsigned most_steps) {
    sim->calm = false;
    for (unsigned steps = sim_below(sim, most_steps); steps; steps--) {
        sim_host_meddle(sim);
        sim_players_act(sim);
        sim_operator_act(sim);
        sim_host_step(sim);
    }
}

static vx_err check_settled(simulation *sim) {
    if (!sim_operator_is_idle(sim))
        return vx_fail(VX_ERR_BUSY, "a command has not finished");
    VX_TRY(sim_list_check_settled(sim));
    return sim_players_compare(sim);
}

/* Once the trouble ends, all must come right by itself. */
static void calm_down(simulation *sim) {
    const int steps_between_looks = 8;
    sim->calm = true;
    sim->stalled_until_ms = sim->writes_fail_until_ms = sim->syncs_fail_until_ms = 0;
    vx_err err = VX_ERR_BUSY;
    for (int step = 0; err && step < PATIENCE_STEPS; step += steps_between_looks) {
        sim_players_calm(sim);
        for (int i = 0; i < steps_between_looks; i++)
            sim_host_step(sim);
        err = check_settled(sim);
    }
    if (err)
        sim_fail("after %d calm steps: %s", PATIENCE_STEPS, vx_error_message());
    sim_host_step(sim);
    sim_ledger_check_store(sim);
}

static void finish_commands(simulation *sim) {
    while (!sim_operator_is_idle(sim))
        sim_host_step(sim);
}

#define CALL_IN_TURN(sim, ...)                     \
    while (!sim_operator_call((sim), __VA_ARGS__)) \
    sim_host_step(sim)

/* The ledger checks each block as its chunk loads, and each actor must be there to be inspected. */
static void visit(simulation *sim, const sim_world *world) {
    const char *name = world->listing.record.name;
    vx_map visited = {0};
    VX_MAP_EACH (entry, &world->cells) {
        const vx_ivec3 at = ((const sim_cell *)entry->value)->at;
        if (!vx_map_put(&visited, vx_key_ivec3(vx_chunk_of_block(at)), sim))
            CALL_IN_TURN(sim, "--world %s getblock %d %d %d", name, at.x, at.y, at.z);
    }
    VX_EACH (id, &world->actors)
        CALL_IN_TURN(sim, "--world %s inspect %llu", name, (unsigned long long)*id);
    finish_commands(sim);
    vx_map_free(&visited);
}

static void visit_everything(simulation *sim) {
    sim->strict = true;
    VX_EACH (each, &sim->ledger.worlds) {
        const sim_world *world = *each;
        if (!sim_world_is_kept(world))
            continue;
        if (world->listing.record.stage == VX_WORLD_SET_ASIDE) {
            CALL_IN_TURN(sim, "world restore %u former-%u", world->number, world->number);
            finish_commands(sim);
        }
        visit(sim, world);
    }
}

/* Most seeds begin with a world that shares main's inventories, and one that does not. */
static void furnish(simulation *sim) {
    static const char *const lines[] = {"world create east land:plain 1",
                                        "world create west land:plain 1",
                                        "world set west group other"};
    for (size_t i = 0; i < VX_COUNT(lines) && !sim_once_in(sim, 8); i++) {
        CALL_IN_TURN(sim, "%s", lines[i]);
        finish_commands(sim);
    }
}

/* By chance alone, few ends would come in the middle of a move. */
static void restart(simulation *sim) {
    if (sim_once_in(sim, 3)) {
        sim->syncs_fail_until_ms = UINT64_MAX;
        make_trouble(sim, LAST_STEPS);
    }
    if (!sim_once_in(sim, 3)) {
        sim_operator_move_all(sim);
        make_trouble(sim, MOVE_STEPS);
    }
    if (sim_once_in(sim, 3))
        sim_host_stop(sim);
    else
        sim_host_crash(sim);
    sim_host_start(sim);
}

void sim_run(uint64_t seed, const char *folder, sim_counts *counts) {
    simulation sim = {
        .folder = folder, .random = {vx_mix64(seed)}, .counts = counts, .now_ms = 1000};
    vx_log_set_sink(keep_line, NULL);
    sim_pool_seed(vx_random_next(&sim.random));
    sim_players_create(&sim);
    sim_host_open(&sim);
    sim_host_start(&sim);
    furnish(&sim);
    for (int spell = 1; spell < SPELLS; spell++) {
        make_trouble(&sim, MAX_SPELL_STEPS);
        if (sim_once_in(&sim, 2))
            calm_down(&sim);
        else
            restart(&sim);
    }
    make_trouble(&sim, MAX_SPELL_STEPS);
    calm_down(&sim);
    restart(&sim);
    visit_everything(&sim);
    sim_host_stop(&sim);
    sim_host_close(&sim);
    sim_ledger_free(&sim.ledger);
    vx_log_set_sink(NULL, NULL);
    vx_writer_free(&server_log);
}
