#include "server/cluster/core.h"
#include "server/cluster/lifecycle.h"

enum { SLOW_MS = 2000 };

static uint64_t oldest_request_ms(const vx_cluster *cluster) {
    const vx_requests *requests = &cluster->core->requests;
    return vx_requests_open(requests)
               ? vx_common_ms(cluster->common) - requests->all.items[requests->first].asked_ms
               : 0;
}

static bool is_slow(const vx_cluster *cluster) {
    return vx_cluster_is_up(cluster) && oldest_request_ms(cluster) >= SLOW_MS;
}

vx_cluster_figures vx_cluster_figures_of(const vx_cluster *cluster) {
    const vx_cluster_core *core = cluster->core;
    vx_cluster_figures figures = {.outbox = core->record.posted - core->record.applied,
                                  .oldest_request_ms = oldest_request_ms(cluster),
                                  .failures = core->failures,
                                  .losses = core->losses,
                                  .set_aside = core->set_aside,
                                  .delays = &core->delays};
    VX_EACH (member, &cluster->members)
        figures.members_up += member->up;
    return figures;
}

const char *vx_cluster_state_name(const vx_cluster *cluster) {
    static const char *const names[] = {[VX_CLUSTER_CONNECTING] = "connecting",
                                        [VX_CLUSTER_UP] = "up",
                                        [VX_CLUSTER_AWAY] = "away",
                                        [VX_CLUSTER_REFUSED] = "refused"};
    return is_slow(cluster) ? "slow" : names[cluster->state];
}

vx_err vx_cluster_check_health(const vx_cluster *cluster) {
    if (cluster->state == VX_CLUSTER_REFUSED)
        return vx_fail(VX_ERR_REFUSED, "the cluster refuses this server");
    if (!vx_cluster_is_up(cluster))
        return vx_fail(VX_ERR_BUSY, "the cluster's database is away");
    if (is_slow(cluster))
        return vx_fail(VX_ERR_BUSY, "the cluster's database is slow");
    if (cluster->restores)
        return vx_fail(VX_ERR_BUSY, "%s; see `cluster accept`",
                       vx_cluster_restore_text(cluster->restores));
    return VX_OK;
}
