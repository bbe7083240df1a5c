#include "view/standalone.h"

#include <time.h>
#include <uv.h>

#include "core/log.h"
#include "proto/memory_transport.h"

/* No wire lies between the two ends. */
#define TERRAIN_BYTES_PER_SECOND "16000000"
/* One player can be sent more than a crowd. At this distance the next planetoids up are in view. */
#define LONE_VIEW_DISTANCE "12"

/* Unless the player has chosen a distance. A new server.conf names the default. */
static vx_err widen_view(const vx_setup *setup) {
    static const char key[] = "server.view_distance";
    const bool chosen = vx_config_is_set(setup->overrides, key) ||
                        !vx_config_agree(setup->config, setup->overrides, key);
    return chosen ? VX_OK : vx_config_set(setup->config, key, LONE_VIEW_DISTANCE);
}

/* The daemon's own code reads the settings, so a world behaves alike under both programs. */
static vx_err load_setup(vx_setup *setup, const vx_args *args, const char *user_dir) {
    vx_args forwarded = {.program = &vx_daemon_program};
    for (size_t i = 0; i < vx_daemon_program.option_count; i++)
        if (strcmp(vx_daemon_program.options[i].name, "user-dir") == 0)
            vx_array_push(&forwarded.given,
                          ((vx_given_option){&vx_daemon_program.options[i], user_dir}));
    VX_EACH (given, &args->given)
        for (size_t i = 0; i < vx_daemon_program.option_count; i++)
            if (strcmp(vx_daemon_program.options[i].name, given->option->name) == 0)
                vx_array_push(&forwarded.given,
                              ((vx_given_option){&vx_daemon_program.options[i], given->value}));
    vx_err err = vx_setup_load(&forwarded, setup);
    vx_args_free(&forwarded);
    VX_TRY(err);
    VX_TRY(widen_view(setup));
    VX_TRY(vx_config_set(setup->config, "players.idle_timeout_seconds", "0"));
    return vx_config_set(setup->config, "network.terrain_bytes_per_second",
                         TERRAIN_BYTES_PER_SECOND);
}

vx_err vx_standalone_start(vx_standalone *self, const vx_args *args, const char *user_dir) {
    VX_TRY(load_setup(&self->setup, args, user_dir));
    VX_TRY(vx_pool_create((unsigned)*vx_config_int(self->setup.config, "server.threads"),
                          &self->pool));
    self->server_end = vx_memory_server_create(1, 0);
    self->client_end = vx_memory_client_create(self->server_end, (vx_network_conditions){0});
    vx_server_def def = {.config = self->setup.config,
                         .dirs = &self->setup.dirs,
                         .vfs = self->setup.vfs,
                         .players_are_admins = true,
                         .pool = self->pool,
                         .transport = self->server_end,
                         .unix_ms = (int64_t)time(NULL) * 1000};
    return vx_server_create(&def, &self->server);
}

void vx_standalone_advance(vx_standalone *self) {
    vx_server_advance(self->server, (vx_time){uv_hrtime(), (int64_t)time(NULL) * 1000});
}

vx_err vx_standalone_stop(vx_standalone *self) {
    vx_err err = VX_OK;
    if (self->server) {
        err = vx_context(vx_server_stop(self->server, "the game has ended"),
                         "the last changes are not saved");
        if (!err)
            vx_log_info("saved the world in %s", self->setup.dirs.user);
    }
    vx_transport_destroy(self->client_end);
    vx_transport_destroy(self->server_end);
    if (self->pool)
        vx_pool_destroy(self->pool);
    if (self->setup.config)
        vx_setup_free(&self->setup);
    *self = (vx_standalone){0};
    return err;
}
