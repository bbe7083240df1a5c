/* The operator's commands, several at a time, as voxelctl would give them. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "core/text.h"
#include "server/command/call.h"
#include "server/command/command.h"
#include "server/parts.h"
#include "simulation.h"

enum { MAX_ACTORS = 24 };

bool sim_operator_call(simulation *sim, const char *format, ...) {
    char line[200], *words[16];
    size_t count;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    SIM_OK(vx_text_split(line, words, VX_COUNT(words), &count));
    for (sim_call *slot = sim->calls; slot < sim->calls + SIM_MAX_CALLS; slot++)
        if (!slot->call) {
            *slot = (sim_call){vx_call_create(sim->server->commands, words, count),
                               .begun_tick = vx_game_tick(sim->server->worlds->main)};
            if (strcmp(words[0], "backup") == 0)
                vx_call_attach_file(slot->call, memfd_create("backup", MFD_CLOEXEC));
            return true;
        }
    return false;
}

static bool is(const vx_call *call, const char *command) {
    return strcmp(call->words[0], command) == 0;
}

static void note_effect(simulation *sim, sim_call *slot) {
    const vx_call *call = slot->call;
    slot->effect_tick = vx_game_tick(sim->server->worlds->main) + 1;
    if (is(call, "spawn") || is(call, "teleport") || is(call, "destroy"))
        sim_ledger_note_actor(sim,
                              is(call, "spawn")      ? SIM_BIRTH
                              : is(call, "teleport") ? SIM_MOVE
                                                     : SIM_DEATH,
                              call->result.json);
}

static void count_success(simulation *sim, const vx_call *call) {
    char name[32];
    vx_text_copy(name, sizeof name, call->words[0]);
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
#define SIM_COUNT_COMMAND(command) sim->counts->command += strcmp(name, #command) == 0;
    SIM_COMMANDS(SIM_COUNT_COMMAND)
}

static void hang_up(sim_call *slot) {
    vx_call_destroy(slot->call);
    slot->call = NULL;
}

static void advance(simulation *sim, sim_call *slot) {
    const bool finished = vx_call_advance(slot->call);
    const vx_call *call = slot->call;
    const vx_err err = call->result.err;
    if (!slot->effect_tick && !err && call->result.json)
        note_effect(sim, slot);
    if (!finished)
        return;
    const bool unknown = !call->command; /* the mod is unloaded */
    if ((err == VX_ERR_USAGE && !unknown) || err == VX_ERR_CORRUPT || err == VX_ERR_TIMEOUT ||
        (err && sim->strict))
        sim_fail("%.*s", (int)call->result.text.size, (const char *)call->result.text.data);
    if (!err)
        count_success(sim, call);
    if (!err && call->wants_durable)
        sim_ledger_promise(sim, slot->effect_tick);
    if (!err && (is(call, "save") || is(call, "backup")) &&
        !json_is_true(json_object_get(call->result.json, "unsaved")))
        sim_ledger_promise(sim, slot->begun_tick);
    hang_up(slot);
}

void sim_operator_advance(simulation *sim) {
    for (sim_call *slot = sim->calls; slot < sim->calls + SIM_MAX_CALLS; slot++)
        if (slot->call)
            advance(sim, slot);
}

bool sim_operator_is_idle(const simulation *sim) {
    for (const sim_call *slot = sim->calls; slot < sim->calls + SIM_MAX_CALLS; slot++)
        if (slot->call)
            return false;
    return true;
}

void sim_operator_hang_up(simulation *sim) {
    for (sim_call *slot = sim->calls; slot < sim->calls + SIM_MAX_CALLS; slot++)
        hang_up(slot);
}

/* Each is where eight chunks meet, and too far from the others to be loaded with them. */
static vx_ivec3 choose_place(simulation *sim) {
    static const vx_ivec3 sites[SIM_SITES] = {{{0, 0, 0}}, {{112, 0, 0}}, {{-999999744, 0, 256}}};
    const vx_ivec3 site = sites[sim_once_in(sim, 2) ? 0 : sim_below(sim, SIM_SITES)];
    return vx_i3_add(site, sim_offset(sim, 3));
}

static void handle_actors(simulation *sim, vx_ivec3 at) {
    static const char *const classes[] = {"sim:crate", "sim:rover", "base:trigger"};
    const size_t count = sim->ledger.actors.count;
    const vx_actor_id id = count ? sim->ledger.actors.items[sim_below(sim, (unsigned)count)] : 0;
    const unsigned choice = sim_below(sim, 6);
    if (!id || (choice < 2 && count < MAX_ACTORS))
        sim_operator_call(sim, "spawn %s %d 4 %d", classes[sim_below(sim, VX_COUNT(classes))], at.x,
                          at.z);
    else if (choice == 2)
        sim_operator_call(sim, "destroy %" PRIu64, id);
    else if (choice == 3)
        sim_operator_call(sim, "fling %d %d %u", at.x, at.z, sim_below(sim, 250));
    else
        sim_operator_call(sim, "teleport %" PRIu64 " %d 4 %d", id, at.x, at.z);
}

static void handle_blocks(simulation *sim, vx_ivec3 at, const char *player) {
    const unsigned choice = sim_below(sim, 10);
    const char *block = sim_once_in(sim, 2) ? "base:planks" : "base:air";
    if (choice < 5)
        sim_operator_call(sim, "setblock %d %d %d %s", at.x, at.y, at.z, block);
    else if (choice < 8)
        sim_operator_call(sim, "fill %d %d %d %d %d %d %s", at.x, at.y, at.z, at.x + 2, at.y + 1,
                          at.z + 2, block);
    else if (choice == 8)
        sim_operator_call(sim, "rollback %s 2s", player);
    else
        sim_operator_call(sim, "undo-rollback 1");
}

static void handle_server(simulation *sim) {
    static const char *const lines[] = {
        "save",           "backup world",   "reload", "reload", "actors", "reload-mod sim",
        "reload-mod sim", "reload-mod sim", "pause",  "resume", "resume", "unload-mod sim"};
    const char *line = lines[sim_below(sim, VX_COUNT(lines))];
    if (strncmp(line, "reload", strlen("reload")) == 0 && sim_operator_is_idle(sim))
        sim_host_rewrite_files(sim);
    sim_operator_call(sim, "%s", line);
}

void sim_operator_act(simulation *sim) {
    const unsigned choice = sim_below(sim, 120);
    const char *player = sim->players[sim_below(sim, sim->player_count)].name;
    const vx_ivec3 at = choose_place(sim);
    if (choice < 6)
        handle_actors(sim, at);
    else if (choice < 10)
        handle_blocks(sim, at, player);
    else if (choice < 12)
        handle_server(sim);
    else if (choice == 12)
        sim_operator_call(sim, "teleport %s %d 4 %d", player, at.x, at.z);
    else if (choice == 14 && sim->now_ms < sim->writes_fail_until_ms)
        sim_operator_call(sim, "bloat");
    else if (choice == 13 && sim_once_in(sim, 4))
        hang_up(&sim->calls[sim_below(sim, SIM_MAX_CALLS)]);
}
