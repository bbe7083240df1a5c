#include "server/scripts/worlds/temporary.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/log.h"
#include "server/scripts/runtime/part.h"
#include "server/worlds/changes.h"
#include "server/worlds/loading.h"

enum { MAX_TEMPORARY_WORLDS = 256 }; /* of one mod */

typedef struct temporary {
    uint32_t world;
    uint64_t empty_steps, max_empty_steps;
} temporary;

typedef VX_ARRAY(temporary) temporaries;

static temporaries *temporaries_of(const vx_script *script) {
    return script->parts[VX_PART_TEMPORARY];
}

vx_err vx_temporary_name(vx_script *script, vx_world_name *name) {
    vx_scripts *scripts = script->scripts;
    if (temporaries_of(script)->count >= MAX_TEMPORARY_WORLDS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d temporary worlds", MAX_TEMPORARY_WORLDS);
    do {
        /* From the tick on, so that a name which a mod has stored means nothing after a restart. */
        scripts->last_temporary = VX_MAX(scripts->last_temporary + 1, scripts->worlds->common.tick);
        snprintf(name->text, sizeof name->text, "%.11s-%" PRIu64,
                 vx_world_name_check(script->mod) ? "temporary" : script->mod,
                 scripts->last_temporary);
    } while (vx_map_get(&scripts->worlds->by_name, vx_key_string(name->text)));
    return VX_OK;
}

void vx_temporary_add(vx_script *script, uint32_t world, double empty_seconds) {
    vx_array_push(
        temporaries_of(script),
        (temporary){world, .max_empty_steps = (uint64_t)(empty_seconds * 1000 / VX_STEP_MS)});
}

static void delete_world(const vx_script *script, vx_world_entry *entry) {
    if (entry && entry->record.stage == VX_WORLD_READY &&
        vx_world_delete(script->scripts->worlds, entry))
        vx_log_error("mod %s: %s", script->mod, vx_error_message());
}

/* False once it is gone. */
static bool keep(const vx_script *script, temporary *own) {
    vx_worlds *worlds = script->scripts->worlds;
    vx_world_entry *entry = vx_worlds_numbered(worlds, own->world);
    if (!entry || entry->record.stage != VX_WORLD_READY)
        return entry && entry->record.stage == VX_WORLD_MAKING;
    if (vx_world_need(worlds, entry) == VX_ERR_NOT_LOADED)
        return true;
    own->empty_steps = entry->game && entry->game->players.count ? 0 : own->empty_steps + 1;
    if (own->empty_steps <= own->max_empty_steps)
        return true;
    delete_world(script, entry);
    return false;
}

static void step(vx_script *script) {
    temporaries *all = temporaries_of(script);
    for (size_t i = all->count; i-- > 0;)
        if (!keep(script, &all->items[i]))
            vx_array_swap_remove(all, i);
}

static void stop(vx_script *script, vx_script *next) {
    VX_EACH (own, temporaries_of(script))
        if (next)
            vx_array_push(temporaries_of(next), *own);
        else
            delete_world(script, vx_worlds_numbered(script->scripts->worlds, own->world));
}

static void release(vx_script *script) {
    vx_array_free(temporaries_of(script));
}

const vx_script_part vx_temporary_part = {
    .state_size = sizeof(temporaries), .step = step, .stop = stop, .release = release};
