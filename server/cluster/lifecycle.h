/* The cluster, as the server and the operator's commands see it. The functions of the first group
 * accept NULL. */
#pragma once

#include "proto/address.h"
#include "server/cluster/cluster.h"

typedef struct vx_cluster_def {
    const char *user_dir;
    const vx_public_key *key;
    vx_address listening;
    void (*wake)(void *host); /* on another thread, when the database has spoken; may be NULL */
    void *host;
} vx_cluster_def;

/* NULL unless cluster.database is set. */
vx_cluster *vx_cluster_create(vx_worlds *worlds);
/* Loads the parts, and starts to connect. */
vx_err vx_cluster_load(vx_cluster *cluster, const vx_cluster_def *def);
/* At the start of a step: hands out what the database has said. */
void vx_cluster_step(vx_cluster *cluster);
/* After each commit: sends what is due. */
void vx_cluster_send(vx_cluster *cluster);
bool vx_cluster_is_idle(const vx_cluster *cluster);
/* Before the last save. */
void vx_cluster_stop(vx_cluster *cluster);
/* Requests can still be cancelled afterwards. */
void vx_cluster_destroy_parts(vx_cluster *cluster);
void vx_cluster_destroy(vx_cluster *cluster);

/* Whether a server could start with the [cluster] settings. It connects to nothing. */
vx_err vx_cluster_check_settings(const vx_config *config, const char *user_dir);

#define VX_LIST_MEMBERS_SQL "SELECT * FROM voxeld.list_members()"
/* Reads one of its rows. */
vx_err vx_cluster_member_read(vx_sql_rows *rows, vx_cluster_member *member);

/* What the bits of vx_cluster_restore mean, as a clause. */
const char *vx_cluster_restore_text(unsigned restores);
void vx_cluster_accept(vx_cluster *cluster, unsigned restores);

typedef struct vx_cluster_figures {
    uint64_t members_up, outbox;
    uint64_t oldest_request_ms; /* how long it has been open */
    uint64_t failures, losses, set_aside;
    const vx_histogram *delays;
} vx_cluster_figures;

vx_cluster_figures vx_cluster_figures_of(const vx_cluster *cluster);
/* connecting, up, slow, away or refused. */
const char *vx_cluster_state_name(const vx_cluster *cluster);
/* Fails, with the reason, unless it is up, answers in time and has no restore to be accepted. */
vx_err vx_cluster_check_health(const vx_cluster *cluster);
