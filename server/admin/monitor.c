#include "server/admin/monitor.h"

#include "core/text.h"
#include "server/accounts/audit.h"
#include "server/game/events.h"
#include "server/stats/feed.h"
#include "server/stats/samples.h"

enum { CHUNKS_EVERY_STEPS = 16, INTEREST_STEPS = 30000 / VX_STEP_MS };

typedef struct changed_world {
    char name[VX_WORLD_NAME_SIZE];
    bool all;
    size_t count;
    vx_ivec3 chunks[VX_FEED_MAX_CHUNKS];
} changed_world;

struct vx_monitor {
    vx_subscriber subscriber;
    vx_scripts *scripts;
    vx_stats *stats;
    VX_ARRAY(changed_world) changed;
    uint64_t role_changes;
    uint64_t wanted_until; /* a tick; after it, only which worlds have changed is noted */
};

static void note_audit(void *feed, const vx_audit_entry *entry) {
    vx_feed_add(feed, VX_FEED_AUDIT, entry->who, entry->action, entry->outcome);
}

static changed_world *changes_of(vx_monitor *monitor, const char *name) {
    VX_EACH (world, &monitor->changed)
        if (strcmp(world->name, name) == 0)
            return world;
    vx_array_push(&monitor->changed, (changed_world){0});
    changed_world *added = &monitor->changed.items[monitor->changed.count - 1];
    vx_text_copy(added->name, sizeof added->name, name);
    return added;
}

static void note_chunk(changed_world *world, vx_ivec3 chunk) {
    for (size_t i = world->count; i--;)
        if (memcmp(&world->chunks[i], &chunk, sizeof chunk) == 0)
            return;
    world->all = world->count == VX_FEED_MAX_CHUNKS;
    if (!world->all)
        world->chunks[world->count++] = chunk;
}

static void follow_chunks(vx_monitor *monitor, const vx_common *common) {
    const bool due = common->tick % CHUNKS_EVERY_STEPS == 0;
    if (vx_feed_take_interest_in_chunks(monitor->stats->feed))
        monitor->wanted_until = common->tick + INTEREST_STEPS;
    const bool wanted = common->tick < monitor->wanted_until;
    VX_EACH (game, &common->games) {
        if (!(*game)->world->changes.count)
            continue;
        changed_world *world = changes_of(monitor, (*game)->record->name);
        world->all |= !wanted;
        for (size_t i = 0; i < (*game)->world->changes.count && !world->all; i++)
            note_chunk(world, vx_chunk_of_block((*game)->world->changes.items[i].at));
    }
    /* Temporary worlds come and go, so the list must not wait for a reader for ever. */
    if (!due || (!wanted && monitor->changed.count <= common->games.count + 8))
        return;
    VX_EACH (world, &monitor->changed)
        vx_feed_add_chunks(monitor->stats->feed, world->name, world->chunks,
                           world->all ? 0 : world->count);
    monitor->changed.count = 0;
}

static void take_sample(const vx_monitor *monitor, const vx_common *common) {
    const vx_timing *timing = &monitor->stats->timing;
    vx_samples *samples = monitor->stats->samples;
    if (!vx_samples_add_step(samples,
                             timing->recent[(timing->steps - 1) % VX_RECENT_STEPS].wall_us))
        return;
    VX_EACH (mod, &monitor->scripts->mods)
        if (mod->script)
            vx_samples_add_mod(samples, mod->name, mod->script->total_ns);
    vx_samples_finish(samples, common->now->unix_ms, (uint32_t)common->avatars.present);
}

/* The event names nobody, since anyone may read it. */
static void follow_roles(vx_monitor *monitor, const vx_roles *roles) {
    if (monitor->role_changes != roles->changes)
        vx_feed_add(monitor->stats->feed, VX_FEED_ROLES, NULL);
    monitor->role_changes = roles->changes;
}

static void on_step_end(vx_subscriber *subscriber, uint64_t tick) {
    (void)tick;
    vx_monitor *monitor = VX_CONTAINER_OF(subscriber, vx_monitor, subscriber);
    const vx_common *common = &monitor->scripts->worlds->common;
    follow_chunks(monitor, common);
    follow_roles(monitor, &common->accounts->roles);
    take_sample(monitor, common);
}

static vx_err on_event(vx_subscriber *subscriber, vx_event *event) {
    (void)subscriber, (void)event;
    return VX_OK;
}

vx_monitor *vx_monitor_create(vx_scripts *scripts) {
    vx_monitor *monitor = VX_NEW(vx_monitor);
    vx_common *common = &scripts->worlds->common;
    *monitor = (vx_monitor){
        {on_event, .on_step_end = on_step_end}, .scripts = scripts, .stats = common->stats};
    common->stats->feed = vx_feed_create();
    common->stats->samples = vx_samples_create();
    common->accounts->show_audit = note_audit;
    common->accounts->audience = common->stats->feed;
    vx_log_set_tap(vx_feed_add_log, common->stats->feed);
    vx_events_subscribe(common, &monitor->subscriber);
    return monitor;
}

void vx_monitor_destroy(vx_monitor *monitor) {
    vx_log_set_tap(NULL, NULL);
    vx_feed_destroy(monitor->stats->feed);
    vx_samples_destroy(monitor->stats->samples);
    vx_array_free(&monitor->changed);
    free(monitor);
}
