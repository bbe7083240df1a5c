#include <stdio.h>

#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/transfer/job.h"

enum { PLAYER_NUMBER_SIZE = 4 };

typedef struct purge {
    vx_world_job job;
    vx_world_cursor cursor;
} purge;

/* A player's place in it, or their belongings in the group that was its alone. */
static bool is_parked_in(vx_bytes key, uint32_t world) {
    if (key.size <= PLAYER_NUMBER_SIZE)
        return false;
    const vx_bytes subject = {key.data + PLAYER_NUMBER_SIZE, key.size - PLAYER_NUMBER_SIZE};
    uint8_t place[1 + VX_WORLD_NUMBER_SIZE] = {'p'};
    memcpy(place + 1, vx_world_number_key(world).data, VX_WORLD_NUMBER_SIZE);
    char group[sizeof "g#4294967295"];
    (void)snprintf(group, sizeof group, "g#%u", world);
    return vx_bytes_equal(subject, (vx_bytes){place, sizeof place}) ||
           vx_bytes_equal(subject, vx_text_bytes(group));
}

static vx_err note_record(void *user, vx_table table, const vx_record *record) {
    vx_world_job *job = user;
    const uint32_t world = vx_store_world(job->target);
    const bool stays = table == VX_TABLE_PARKED ? !is_parked_in(record->key, world)
                                                : world == 0 && table == VX_TABLE_META &&
                                                      vx_meta_is_servers(record->key);
    if (!stays)
        vx_slice_add(&job->slice, table, record->key, (vx_bytes){0});
    return VX_OK;
}

static vx_err read_slice(vx_world_job *job) {
    purge *self = (purge *)job;
    VX_TRY(vx_world_cursor_advance(&self->cursor, note_record, job));
    job->ended = vx_world_cursor_ended(&self->cursor);
    /* Every slice makes a commit, so that a replay that has less to delete counts the same ones. */
    if (job->slice.count == 0)
        vx_slice_add(&job->slice, VX_TABLE_JOURNAL, vx_text_bytes("none"), (vx_bytes){0});
    return VX_OK;
}

static void destroy(vx_world_job *job) {
    free(job);
}

vx_world_job *vx_world_purge_start(const vx_world_job_host *host, uint32_t number) {
    static const vx_world_job_kind kind = {.read = read_slice, .destroy = destroy, .deletes = true};
    purge *self = VX_NEW(purge);
    vx_world_job_init(&self->job, &kind, host, number);
    self->cursor = (vx_world_cursor){.store = self->job.target,
                                     .tables = vx_world_tables() | 1u << VX_TABLE_PARKED};
    return &self->job;
}
