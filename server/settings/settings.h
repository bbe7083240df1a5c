/* server.conf. */
#pragma once

#include "core/config.h"

/* `tools/dev docs` copies these into docs/reference/settings.md. */
extern const vx_setting vx_server_settings[];
extern const size_t vx_server_setting_count;

#define VX_MOD_SECTIONS "mod" /* [mod.NAME] holds the settings that the mod declares */

/* A map with every setting at its default. */
vx_config *vx_server_config_create(void) VX_ALLOCATES;

/* Where the settings come from, so that they can be read again. */
typedef struct vx_config_source {
    const char *path;           /* of the host's file; NULL if there is nothing to reload */
    const vx_config *overrides; /* what is set here wins over the file */
    void *host;                 /* for the two hooks, each of which may be NULL */
    /* Before and after each reload, whatever comes of it. */
    void (*note_reloading)(void *host, bool under_way);
    /* Applies the host's own live settings. A failure changes nothing, and ends the reload. */
    vx_err (*adopt)(void *host, const vx_config *wanted);
} vx_config_source;

/* What the step reads, bound once. */
typedef struct vx_settings {
    vx_config *config;
    vx_config_source source;
    const char *name, *motd;
    const int64_t *max_players, *view_distance, *idle_timeout_s, *spawn_spots;
    const int64_t *terrain_bytes_per_s, *content_bytes_per_s, *snapshot_bytes;
    const double *reach, *touch_reach, *hit_damage;
    const bool *conceal;
    const bool *pvp;
    const int64_t *dropped_item_minutes;
    const int64_t *edits_per_s, *chat_per_minute, *commands_per_s;
    const bool *spawner_enabled;
    const int64_t *creatures_per_player, *creatures_in_world;
    const int64_t *commit_ms, *audit_days, *address_days;
    const bool *join_notices;
    const int64_t *reserved_places;
    const bool *allow_list, *degrade;
    const int64_t *spawn_radius, *areas_per_player, *max_area_side;
    const bool *query_enabled, *query_lists_players;
} vx_settings;

vx_settings vx_settings_bind(vx_config *config, vx_config_source source);

/* For those logging in, and for those who must be told that the server is full. */
enum { VX_SPARE_CONNECTIONS = 100 };
/* What the transport must allow. */
uint32_t vx_server_max_connections(const vx_config *config);

/* For world.seed: a whole number is itself, other text is hashed, and no text is random. */
uint64_t vx_seed_of(const char *text);
