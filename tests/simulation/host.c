/* The server's machine: its files, its clock and its disk, and how it starts and ends. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "proto/memory_transport.h"
#include "server/admin/digest.h"
#include "server/parts.h"
#include "server/replay/replay.h"
#include "simulation.h"
#include "world/storage/record.h"

enum { IN_FLIGHT_STEPS = 30, RECORDS_ONCE_IN = 8 };

static const int64_t first_date_ms = 1800000000000;

static const char script[] =
    "import { level, on, players, registerCommand, storage, world } from 'voxeld';\n"
    "const add = store => store.set('edits', (store.get('edits') ?? 0) + 1);\n"
    "function count({ player }) {\n"
    "  add(storage);\n"
    "  add(player.storage);\n"
    "  storage.set('latest', [VERSION, Date.now(), Math.random()]);\n"
    "}\n"
    "on('placed', count);\n"
    "on('removed', count);\n"
    "// Throws actors at a place while its chunks load.\n"
    "registerCommand('fling', { run(_, [x, z, ms]) {\n"
    "  const to = [Number(x), 4, Number(z)];\n"
    "  world.hold(to, to).then(hold => hold.release(), () => {});\n"
    "  level.actors('sim:crate').forEach((crate, i) => setTimeout(() => {\n"
    "    try { crate.teleport(to); } catch {}\n"
    "  }, Number(ms) + 32 * i));\n"
    "} });\n"
    "// Coins go from the mint to a player, or between them and another or their world's chest.\n"
    "registerCommand('trade', { run(_, [name, other, way]) {\n"
    "  const player = players.find(name), chest = [0, 30, 0];\n"
    "  if (!player) return { error: 'not here' };\n"
    "  const own = player.inventory();\n"
    "  let theirs = players.find(other)?.inventory();\n"
    "  try {\n"
    "    if (!own.count()) {\n"
    "      storage.set('minted', (storage.get('minted') ?? 0) + 9);\n"
    "      own.add({ item: 'base:dirt', count: 9 });\n"
    "    }\n"
    "    if (!theirs || name === other) {\n"
    "      if (Math.hypot(player.position.x, player.position.z) > 12) return { error: 'far' };\n"
    "      if (!player.world.inventory(chest)) player.world.setBlock(chest, 'land:chest');\n"
    "      theirs = player.world.inventory(chest);\n"
    "    }\n"
    "    const [from, to] = way === '0' ? [theirs, own] : [own, theirs];\n"
    "    const slot = from.list().findIndex(Boolean);\n"
    "    if (slot >= 0) from.move(slot, to, { count: 1 + Number(way) });\n"
    "  } catch (error) { return { error: String(error) }; }\n"
    "} });\n"
    "// Fills the queue of a disk that fails.\n"
    "registerCommand('bloat', { run() {\n"
    "  for (let i = 0; i < 5; i++)\n"
    "    try { storage.set('ballast' + i, String(Date.now()).padEnd(220000)); } catch {}\n"
    "} });\n";

static const struct {
    const char *name, *text;
} mod_files[] = {
    {"land/mod.conf", "version = 1.0\n"},
    {"land/terrains/plain.json",
     "{\"format\": 1, \"layout\": \"plane\", \"richness\": {\"base\": -1}, \"fixtures\": "
     "[{\"block\": \"base:anchor\", \"at\": [16, -17, 16], \"spacing\": [32, 4096, 32]}]}"},
    {"land/voxels.json", "{\"format\": 1, \"blocks\": {\"chest\": {\"texture\": \"base:planks\", "
                         "\"inventories\": {\"main\": 9}}}}"},
    {"sim/mod.conf", "version = 1.0\n"},
    {"sim/voxels.json", "{\"format\": 1, \"blocks\": {\"tile\": {\"texture\": \"base:brick\"}}}"},
    {"sim/classes/crate.json", "{\"format\": 1, \"components\": {\"body\": {}}}"},
    {"sim/classes/rover.json",
     "{\"format\": 1, \"components\": {\"body\": {}, \"controller\": {}}}"},
};

static simulation *current;

simulation *sim_running(void) {
    return current->server ? current : NULL;
}

static void write_file(const char *folder, const char *name, const char *text) {
    char *path = vx_format("%s/%s", folder, name);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    SIM_OK(vx_file_make_dirs(path));
    *slash = '/';
    SIM_OK(vx_file_write(path, vx_text_bytes(text), 0600));
    free(path);
}

void sim_host_rewrite_files(simulation *sim) {
    const unsigned distance = 2 + sim_below(sim, 2), commit_ms = sim_below(sim, 4) * 50;
    char *config =
        vx_format("[server]\nview_distance = %u\n[storage]\ncommit_ms = %u\n", distance, commit_ms);
    char *source = vx_format("const VERSION = %u;\n%s", sim_below(sim, 1000), script);
    write_file(sim->dirs.user, "server.conf", config);
    write_file(sim->dirs.mods, "sim/main.js", source);
    free(config);
    free(source);
}

void sim_host_open(simulation *sim) {
    static const char *const settings[] = {
        "world.terrain=land:plain", "world.seed=1", "spawner.max_per_player=2",
        "storage.max_queued_mib=1",
        /* The real clock would decide these, and the seed would no longer. */
        "scripts.budget_ms=10000", "scripts.load_budget_ms=60000"};
    current = sim;
    char *user = vx_format("%s/server", sim->folder);
    SIM_OK(vx_dirs_resolve(user, VX_SOURCE_DIR "/config", NULL, &sim->dirs));
    for (size_t i = 0; i < VX_COUNT(mod_files); i++)
        write_file(sim->dirs.mods, mod_files[i].name, mod_files[i].text);
    sim_host_rewrite_files(sim);
    SIM_OK(vx_vfs_create(&sim->dirs, &sim->vfs));
    sim->overrides = vx_server_config_create();
    for (size_t i = 0; i < VX_COUNT(settings); i++)
        SIM_OK(vx_config_assign(sim->overrides, settings[i]));
    sim->config_path = vx_format("%s/server.conf", user);
    free(user);
}

void sim_host_close(simulation *sim) {
    vx_vfs_release(sim->vfs);
    vx_dirs_free(&sim->dirs);
    vx_config_destroy(sim->overrides);
    free(sim->config_path);
}

static char *database_path(const simulation *sim) {
    return vx_format("%s/world/" VX_DATA_FILE, sim->dirs.user);
}

static int permit_disk(void *user, vx_disk_call call) {
    simulation *sim = user;
    const bool write = call == VX_DISK_WRITE, syncs_fail = sim->now_ms < sim->syncs_fail_until_ms;
    if (write ? sim->now_ms < sim->writes_fail_until_ms : syncs_fail) {
        ++*(write ? &sim->counts->failed_writes : &sim->counts->failed_syncs);
        return write ? ENOSPC : EIO;
    }
    if (!write) {
        vx_file_free(&sim->synced);
    } else if (syncs_fail && !sim->synced.data) {
        char *path = database_path(sim);
        SIM_OK(vx_file_read(path, SIZE_MAX / 2, &sim->synced));
        free(path);
    }
    return 0;
}

/* What was written and not synced may be on the disk or not. */
static void cut_power(simulation *sim) {
    if (sim->synced.data && !sim_once_in(sim, 3)) {
        SIM_OK(vx_file_write(sim->synced.name, vx_file_bytes(&sim->synced), 0600));
        sim->counts->unsynced_writes_lost++;
    }
    vx_file_free(&sim->synced);
}

/* NOLINTBEGIN(*reserved-identifier,cert-dcl*): the linker gives these names. */
void __real_vx_games_end_step(vx_common *common);
void __wrap_vx_games_end_step(vx_common *common);

void __wrap_vx_games_end_step(vx_common *common) {
    if (sim_running()) {
        current->counts->steps++;
        current->counts->steps_with_full_queue += common->saving.status.full;
        sim_ledger_step(current);
    }
    __real_vx_games_end_step(common);
}
/* NOLINTEND(*reserved-identifier,cert-dcl*) */

static vx_time time_of(const simulation *sim) {
    return (vx_time){sim->now_ms * 1000000, first_date_ms + (int64_t)sim->now_ms};
}

void sim_host_start(simulation *sim) {
    sim->stalled_until_ms = sim->writes_fail_until_ms = sim->syncs_fail_until_ms = 0;
    sim->config = vx_server_config_create();
    SIM_OK(vx_config_load_host(sim->config, sim->config_path));
    vx_config_overlay(sim->config, sim->overrides);
    SIM_OK(vx_pool_create(0, &sim->pool));
    sim->transport = vx_memory_server_create(64, vx_random_next(&sim->random));
    sim->recording = sim_once_in(sim, RECORDS_ONCE_IN) ? vx_format("%s/run", sim->folder) : NULL;
    const vx_server_def def = {.config = sim->config,
                               .source = {.path = sim->config_path, .overrides = sim->overrides},
                               .dirs = &sim->dirs,
                               .vfs = sim->vfs,
                               .pool = sim->pool,
                               .transport = sim->transport,
                               .cores = 1 + sim_below(sim, 3),
                               .unix_ms = time_of(sim).unix_ms,
                               .disk = {permit_disk, sim},
                               .threadless_storage = true,
                               .record_path = sim->recording};
    SIM_OK(vx_server_create(&def, &sim->server));
    sim_ledger_resume(sim);
    vx_server_advance(sim->server, time_of(sim));
}

void sim_host_step(simulation *sim) {
    sim->now_ms += VX_STEP_MS;
    sim_players_update(sim);
    if (sim->now_ms < sim->stalled_until_ms)
        return;
    vx_server_advance(sim->server, time_of(sim));
    sim_operator_advance(sim);
}

void sim_host_meddle(simulation *sim) {
    const unsigned choice = sim_below(sim, 300);
    const uint64_t until_ms = sim->now_ms + sim_below(sim, sim_once_in(sim, 4) ? 3000 : 300);
    if (choice == 0)
        sim->writes_fail_until_ms = until_ms;
    else if (choice == 1 || choice == 3)
        sim->syncs_fail_until_ms = until_ms;
    else if (choice == 2)
        sim->stalled_until_ms = until_ms;
    sim->counts->stalls += choice == 2;
}

/* Its tasks run at other moments than the recorded ones did. */
static void replay(simulation *sim, uint64_t last_tick) {
    char *root = vx_format("%s/replay", sim->folder);
    const vx_replay_def def = {open(sim->recording, O_RDONLY | O_CLOEXEC), "the recording",
                               .root = root, .cores = 1 + sim_below(sim, 3)};
    vx_replay_summary summary;
    SIM_OK(vx_replay_run(&def, &summary));
    if (!summary.complete || summary.tick != last_tick ||
        summary.checks <= summary.steps / VX_DIGEST_STEPS)
        sim_fail("the replay ended early");
    close(def.descriptor);
    unlink(sim->recording);
    vx_file_remove_tree(root);
    free(root);
    sim->counts->replays++;
}

/* What was sent before the end may still arrive. */
static void let_messages_arrive(simulation *sim) {
    for (int i = 0; i < IN_FLIGHT_STEPS; i++) {
        sim->now_ms += VX_STEP_MS;
        sim_players_update(sim);
    }
}

static void end(simulation *sim, bool crashes) {
    const uint64_t last_tick = sim_tick(sim);
    if (crashes) {
        let_messages_arrive(sim);
        sim->writes_fail_until_ms = UINT64_MAX;
        sim_players_disconnect(sim);
    }
    sim_operator_hang_up(sim);
    if (vx_server_stop(sim->server, "the simulation restarts it") == VX_OK && !crashes)
        sim_ledger_promise(sim, last_tick);
    sim->server = NULL;
    cut_power(sim);
    let_messages_arrive(sim);
    sim_players_disconnect(sim);
    vx_transport_destroy(sim->transport);
    vx_pool_destroy(sim->pool);
    vx_config_destroy(sim->config);
    if (sim->recording)
        replay(sim, last_tick);
    free(sim->recording);
}

void sim_host_stop(simulation *sim) {
    sim->now_ms += VX_STEP_MS;
    vx_server_advance(sim->server, time_of(sim)); /* so that every change belongs to a step */
    end(sim, false);
    sim->counts->stops++;
}

/* From here on nothing reaches the disk or a player, which is all that a kill comes to. */
void sim_host_crash(simulation *sim) {
    end(sim, true);
    sim->counts->crashes++;
}
