#include "host.h"

#include "proto/memory_transport.h"
#include "world/level/pacer.h"

static vx_err configure(vx_config *config, const vx_args *args, const char *const *settings) {
    VX_TRY(vx_config_set(config, "world.seed", vx_args_string(args, "seed", "1")));
    for (; settings && *settings; settings++)
        VX_TRY(vx_config_assign(config, *settings));
    for (size_t i = 0; vx_args_nth(args, "set", i); i++)
        VX_TRY(vx_config_assign(config, vx_args_nth(args, "set", i)));
    return VX_OK;
}

vx_err vx_bench_host_open(vx_bench_host *host, const vx_args *args, const vx_bench_host_def *def) {
    *host = (vx_bench_host){.def = {.config = vx_server_config_create(),
                                    .dirs = &host->dirs,
                                    .threadless_storage = def->repeatable,
                                    .record_path = def->record_path}};
    VX_TRY(configure(host->def.config, args, def->settings));
    host->def.transport = vx_memory_server_create(vx_server_max_connections(host->def.config), 0);
    VX_TRY(vx_dirs_resolve(def->folder, vx_args_string(args, "data-dir", NULL), NULL, &host->dirs));
    if (def->with_mod) {
        free(host->dirs.mods);
        host->dirs.mods = vx_format("%s/bench", host->dirs.data);
    }
    VX_TRY(vx_vfs_create(&host->dirs, &host->def.vfs));
    VX_TRY(vx_pool_create(def->repeatable ? 0 : VX_POOL_DEFAULT_THREADS, &host->def.pool));
    return vx_server_create(&host->def, &host->server);
}

vx_err vx_bench_host_close(vx_bench_host *host, vx_err err) {
    char *message = vx_copy_string(vx_error_message());
    const vx_err saving =
        host->server ? vx_server_stop(host->server, "the benchmark is over") : VX_OK;
    err = err ? vx_fail(err, "%s", message) : saving;
    free(message);
    vx_transport_destroy(host->def.transport);
    if (host->def.pool)
        vx_pool_destroy(host->def.pool);
    if (host->def.vfs)
        vx_vfs_release(host->def.vfs);
    vx_dirs_free(&host->dirs);
    vx_config_destroy(host->def.config);
    return err;
}

void vx_bench_host_step(vx_bench_host *host) {
    host->now.ns += VX_STEP_NS;
    host->now.unix_ms += VX_STEP_MS;
    vx_server_advance(host->server, host->now);
}
