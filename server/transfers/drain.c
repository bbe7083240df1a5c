#include "server/transfers/drain.h"

#include "core/log.h"
#include "core/text.h"

enum {
    /* Each costs the target a handshake and a whole view, so they start evenly: one in a step, or
     * as many as it takes to start all within this time. */
    SPREAD_STEPS = VX_DRAIN_MS / 2 / VX_STEP_MS,
    MAX_UNDER_WAY = 64,
    RETRY_MS = 1000,
    PATIENCE_MS = 3000, /* without a place anywhere, or without the database */
};

typedef struct attempt {
    vx_public_key player;
    vx_transfer *transfer; /* NULL once it has failed */
    uint64_t retry_ms;
} attempt;

struct vx_drain {
    vx_cluster *cluster;
    char to[VX_MAX_SERVER_NAME + 1];
    uint64_t deadline_ms;
    uint64_t placed_ms; /* when a place was last found for anybody */
    uint64_t next_tick; /* for more starts */
    VX_ARRAY(attempt) attempts;
    vx_map waiting; /* the players of those */
    size_t starts_per_step, under_way, moved;
    bool succeeded;
    char failure[VX_ERROR_MESSAGE_SIZE]; /* the latest */
};

static vx_key key_of(const vx_public_key *player) {
    return vx_key_bytes(player->bytes, sizeof player->bytes);
}

const char *vx_drain_default_target(const vx_cluster *cluster) {
    const char *to = vx_config_string(cluster->common->settings->config, "cluster.drain_to");
    return *to ? to : cluster->self.group;
}

vx_err vx_drain_begin(vx_cluster *cluster, const char *to, vx_drain **drain) {
    VX_TRY(vx_cluster_check_up(cluster));
    VX_TRY(vx_transfer_check(&(vx_transfer_def){.to = to}));
    if (cluster->self.draining)
        return vx_fail(VX_ERR_BUSY, "the server is draining already");
    const uint64_t now_ms = vx_common_ms(cluster->common);
    vx_drain *self = *drain = VX_NEW(vx_drain);
    *self = (vx_drain){cluster, .deadline_ms = now_ms + VX_DRAIN_MS, .placed_ms = now_ms};
    self->starts_per_step = 1 + cluster->common->avatars.present / SPREAD_STEPS;
    vx_text_copy(self->to, sizeof self->to, to);
    cluster->self.draining = true;
    vx_log_info("draining %zu players to %s", cluster->common->avatars.present,
                strcmp(to, VX_ANY_SERVER) == 0 ? "any server" : to);
    return VX_OK;
}

static void note_failure(vx_drain *self, attempt *failed) {
    vx_text_copy(self->failure, sizeof self->failure, vx_error_message());
    failed->retry_ms = vx_common_ms(self->cluster->common) + RETRY_MS;
}

/* Whether it is to be kept. */
static bool follow(vx_drain *self, attempt *each) {
    const uint64_t now_ms = vx_common_ms(self->cluster->common);
    if (!each->transfer)
        return now_ms < each->retry_ms;
    if (*vx_transfer_target(each->transfer))
        self->placed_ms = now_ms;
    const vx_err err = vx_transfer_outcome(each->transfer);
    if (err == VX_ERR_NOT_LOADED)
        return true;
    if (err)
        note_failure(self, each);
    vx_transfer_release(each->transfer);
    each->transfer = NULL;
    self->under_way--;
    self->moved += !err;
    return err;
}

static void send_more(vx_drain *self) {
    const vx_transfer_def def = {self->to, .manner = VX_TRANSFER_FORCED};
    size_t starts = VX_MIN(self->starts_per_step, MAX_UNDER_WAY - self->under_way);
    VX_EACH (avatar, &self->cluster->common->avatars.all) {
        attempt begun = {.player = (*avatar)->identity.key};
        if (!starts)
            break;
        if ((*avatar)->state != VX_AVATAR_PLAYING ||
            vx_map_get(&self->waiting, key_of(&begun.player)) ||
            vx_is_transferring(self->cluster, &begun.player))
            continue;
        if (vx_transfer_begin(self->cluster, &begun.player, &def, &begun.transfer))
            note_failure(self, &begun);
        self->under_way += begun.transfer != NULL;
        vx_array_push(&self->attempts, begun);
        vx_map_put(&self->waiting, key_of(&begun.player), self);
        starts--;
    }
}

vx_err vx_drain_advance(vx_drain *self) {
    const vx_common *common = self->cluster->common;
    size_t kept = 0;
    VX_EACH (each, &self->attempts) {
        if (follow(self, each))
            self->attempts.items[kept++] = *each;
        else
            vx_map_remove(&self->waiting, key_of(&each->player));
    }
    self->attempts.count = kept;
    /* Those on their way may yet have to come back. */
    const size_t left = common->avatars.present;
    const uint64_t now_ms = vx_common_ms(common);
    self->succeeded =
        !left && (!vx_transfers_under_way(self->cluster) || now_ms >= self->deadline_ms);
    if (self->succeeded)
        return VX_OK;
    if (now_ms >= self->deadline_ms ||
        (left && *self->failure && now_ms - self->placed_ms >= PATIENCE_MS))
        return vx_fail(VX_ERR_REFUSED, "%zu of %zu players could not be moved: %s", left,
                       left + self->moved, *self->failure ? self->failure : "time ran out");
    if (common->tick >= self->next_tick)
        send_more(self);
    self->next_tick = common->tick + 1;
    return VX_ERR_NOT_LOADED;
}

size_t vx_drain_moved(const vx_drain *drain) {
    return drain->moved;
}

void vx_drain_end(vx_drain *self) {
    if (!self)
        return;
    if (self->succeeded)
        vx_log_info("drained: %zu players have moved", self->moved);
    self->cluster->self.draining = self->succeeded;
    VX_EACH (each, &self->attempts)
        vx_transfer_release(each->transfer);
    vx_array_free(&self->attempts);
    vx_map_free(&self->waiting);
    free(self);
}
