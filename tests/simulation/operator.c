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

enum { MAX_ACTORS = 24, MAX_WORLDS = 10 }; /* the second with those that are gone */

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
                               .begun_tick = sim_tick(sim)};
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
    slot->effect_tick = sim_tick(sim) + 1;
    if (is(call, "rollback"))
        vx_text_copy(sim->rolled_back, sizeof sim->rolled_back, call->game->record->name);
    if (is(call, "spawn") || is(call, "teleport") || is(call, "destroy"))
        sim_ledger_note_actor(sim, call->game->record->number,
                              is(call, "spawn")      ? SIM_BIRTH
                              : is(call, "teleport") ? SIM_MOVE
                                                     : SIM_DEATH,
                              call->result.json);
}

static void count_success(simulation *sim, const vx_call *call) {
    char name[32];
    if (is(call, "world"))
        snprintf(name, sizeof name, "world_%s", call->words[1]);
    else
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

/* One that the ledger has in this stage, or else main. */
static const sim_world *choose_world(simulation *sim, vx_world_stage stage) {
    const sim_world *chosen = sim_ledger_world(sim, sim_worlds(sim)->main->record->number);
    unsigned found = 0;
    VX_EACH (world, &sim->ledger.worlds)
        if ((*world)->listing.exists && (*world)->listing.record.stage == stage &&
            sim_once_in(sim, ++found))
            chosen = *world;
    return chosen;
}

static void handle_actors(simulation *sim, const sim_world *world, vx_ivec3 at) {
    static const char *const classes[] = {"sim:crate", "sim:rover", "base:trigger"};
    const char *name = world->listing.record.name;
    const size_t count = world->actors.count;
    const vx_actor_id id = count ? world->actors.items[sim_below(sim, (unsigned)count)] : 0;
    const unsigned choice = sim_below(sim, 6);
    if (!id || (choice < 2 && count < MAX_ACTORS))
        sim_operator_call(sim, "--world %s spawn %s %d 4 %d", name,
                          classes[sim_below(sim, VX_COUNT(classes))], at.x, at.z);
    else if (choice == 2)
        sim_operator_call(sim, "--world %s destroy %" PRIu64, name, id);
    else if (choice == 3)
        sim_operator_call(sim, "--world %s fling %d %d %u", name, at.x, at.z, sim_below(sim, 250));
    else
        sim_operator_call(sim, "--world %s teleport %" PRIu64 " %d 4 %d", name, id, at.x, at.z);
}

static void handle_blocks(simulation *sim, const char *world, vx_ivec3 at, const char *player) {
    const unsigned choice = sim_below(sim, 10);
    const char *block = sim_once_in(sim, 2) ? "base:planks" : "base:air";
    if (choice < 5)
        sim_operator_call(sim, "--world %s setblock %d %d %d %s", world, at.x, at.y, at.z, block);
    else if (choice < 8)
        sim_operator_call(sim, "--world %s fill %d %d %d %d %d %d %s", world, at.x, at.y, at.z,
                          at.x + 2, at.y + 1, at.z + 2, block);
    else if (choice == 8 || !sim->rolled_back[0])
        sim_operator_call(sim, "--world %s rollback %s 2s", world, player);
    else
        sim_operator_call(sim, "--world %s undo-rollback 1", sim->rolled_back);
}

static void add_world(simulation *sim, const char *source) {
    static const char *const names[] = {"east", "west", "north", "south"};
    const char *name = names[sim_below(sim, VX_COUNT(names))];
    const unsigned choice = sim_below(sim, 4);
    if (choice == 0)
        sim_operator_call(sim, "world create %s land:plain 1", name);
    else if (choice == 1)
        sim_operator_call(sim, "world copy %s %s", source, name);
    else if (choice == 2)
        sim_operator_call(sim, "world temporary %s %s", name, source);
    else
        sim_operator_call(sim, "world reset %s", source);
}

static void handle_worlds(simulation *sim) {
    static const char *const groups[] = {"main", "other", "own"};
    const char *name = choose_world(sim, VX_WORLD_READY)->listing.record.name;
    const uint32_t set_aside = choose_world(sim, VX_WORLD_SET_ASIDE)->number;
    const unsigned choice = sim_below(sim, 12);
    if (choice < 6 && sim->ledger.worlds.count < MAX_WORLDS)
        add_world(sim, name);
    else if (choice < 9)
        sim_operator_call(sim, "world set %s group %s", name,
                          groups[sim_below(sim, VX_COUNT(groups))]);
    else if (choice == 9)
        sim_operator_call(sim, "world delete %s", name);
    else if (choice == 10)
        sim_operator_call(sim, "world restore %u replace", set_aside);
    else
        sim_operator_call(sim, "world purge %u", set_aside);
}

static void send_player(simulation *sim, const char *player, vx_ivec3 at) {
    const char *name = choose_world(sim, VX_WORLD_READY)->listing.record.name;
    if (sim_once_in(sim, 4))
        sim_operator_call(sim, "world send %s %s %d 4 %d", player, name, at.x, at.z);
    else
        sim_operator_call(sim, "world send %s %s", player, name);
}

/* Mostly one that a player is in. */
static const sim_world *choose_workplace(simulation *sim) {
    const sim_traveller *traveller = &sim->ledger.travellers[sim_below(sim, sim->player_count)];
    return sim_once_in(sim, 4) ? choose_world(sim, VX_WORLD_READY)
                               : sim_ledger_world(sim, traveller->world);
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

static void trade(simulation *sim, const char *player) {
    const char *other = sim->players[sim_below(sim, sim->player_count)].name;
    sim_operator_call(sim, "trade %s %s %u", player, other, sim_below(sim, 3));
}

void sim_operator_move_all(simulation *sim) {
    for (unsigned i = 0; i < sim->player_count; i++) {
        if (sim_once_in(sim, 2))
            trade(sim, sim->players[i].name);
        send_player(sim, sim->players[i].name, choose_place(sim));
    }
}

void sim_operator_act(simulation *sim) {
    const unsigned choice = sim_below(sim, 120);
    const char *player = sim->players[sim_below(sim, sim->player_count)].name;
    const vx_ivec3 at = choose_place(sim);
    if (choice < 6)
        handle_actors(sim, choose_workplace(sim), at);
    else if (choice < 10)
        handle_blocks(sim, choose_workplace(sim)->listing.record.name, at, player);
    else if (choice < 12)
        handle_server(sim);
    else if (choice == 12)
        sim_operator_call(sim, "teleport %s %d 4 %d", player, at.x, at.z);
    else if (choice >= 14 && choice < 17 && sim->now_ms < sim->writes_fail_until_ms)
        sim_operator_call(sim, "bloat");
    else if (choice == 13 && sim_once_in(sim, 4))
        hang_up(&sim->calls[sim_below(sim, SIM_MAX_CALLS)]);
    else if (choice >= 116)
        trade(sim, player);
    else if (choice >= 113)
        send_player(sim, player, at);
    else if (choice >= 111)
        handle_worlds(sim);
}
