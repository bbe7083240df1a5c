/* Commands that make, list and remove portals. */
#include <inttypes.h>

#include "core/text.h"
#include "server/admin/commands/actor_arguments.h"
#include "server/admin/commands/editing.h"
#include "server/admin/commands/world_arguments.h"
#include "server/command/rows.h"
#include "server/game/saving.h"
#include "server/transfers/transfers.h"
#include "world/components/portal.h"
#include "world/level/describe.h"
#include "world/level/level_file.h"

#define GLOW "base:portal_glow"

enum { EFFORT_OF_A_LOOK = 100, EFFORT_OF_A_ROW = 10000 };

static const vx_portal *portal_of(const vx_call *call, const vx_actor *actor) {
    return vx_component_get(vx_game_level(call->game), actor, VX_PORTAL);
}

static json_t *describe(vx_call *call, const vx_actor *actor) {
    const vx_portal *portal = portal_of(call, actor);
    const vx_pos at = actor->motion.position;
    char *end = portal->server[0]
                    ? vx_format("the server %s%s%s", portal->server,
                                portal->world[0] ? ", world " : "", portal->world)
                    : vx_format("%s%s%s", portal->world[0] ? portal->world : "nowhere",
                                portal->place[0] ? " at " : "", portal->place);
    vx_call_say(call, "portal %" PRIu64 " at %.1f %.1f %.1f leads to %s", actor->id,
                vx_pos_metres(at, 0), vx_pos_metres(at, 1), vx_pos_metres(at, 2), end);
    free(end);
    return json_pack("{sI so so ss ss ss}", "id", (json_int_t)actor->id, "position",
                     vx_pos_json(at), "size", vx_vec3_json(portal->size), "world", portal->world,
                     "place", portal->place, "server", portal->server);
}

/* ---- Making and removing ---- */

/* Both keep the glow in the call's memory. */
static vx_block add_glow(vx_call *call, vx_ivec3 at, vx_block present) {
    (void)at;
    return present == VX_AIR ? *(const vx_block *)call->memory : present;
}

static vx_block remove_glow(vx_call *call, vx_ivec3 at, vx_block present) {
    (void)at;
    return present == *(const vx_block *)call->memory ? VX_AIR : present;
}

static vx_err paint(vx_call *call, vx_ivec3 low, vx_ivec3 high, vx_block_chooser *choose) {
    uint16_t type;
    if (vx_block_types_find(call->game->types, GLOW, &type))
        return VX_OK; /* a game of one's own may lack it */
    *(vx_block *)vx_call_memory(call, sizeof(vx_block)) = vx_block_make(type, 0);
    return vx_call_fill(call, low, high, choose);
}

static vx_err set_size(vx_ivec3 low, vx_ivec3 high, vx_portal *portal) {
    for (int axis = 0; axis < 3; axis++) {
        const int64_t blocks = (int64_t)high.v[axis] - low.v[axis] + 1;
        if (blocks > VX_MAX_PORTAL_SIZE)
            return vx_fail(VX_ERR_LIMIT, "a portal is at most %d blocks along each axis",
                           VX_MAX_PORTAL_SIZE);
        portal->size.v[axis] = (float)blocks;
    }
    return VX_OK;
}

static vx_err read_world(vx_call *call, vx_portal *portal) {
    vx_world_entry *to;
    VX_TRY(vx_arg_world(call, &to));
    vx_text_copy(portal->world, sizeof portal->world, to->record.name);
    VX_TRY(vx_arg_text(call, portal->place, sizeof portal->place));
    return vx_portal_type.configure(vx_game_level(call->game), portal) ? VX_ERR_USAGE : VX_OK;
}

/* The server need not have joined yet, so only the form of its name is checked. */
static vx_err read_server(vx_call *call, vx_portal *portal) {
    vx_transfer_def def = {.to = vx_arg_word(call)};
    def.world = vx_arg_word(call);
    if (!call->commands->cluster)
        return vx_cluster_check_up(NULL);
    VX_TRY(vx_transfer_check(&def));
    vx_text_copy(portal->server, sizeof portal->server, def.to);
    return def.world ? vx_world_name_fold(def.world, portal->world) : VX_OK;
}

static vx_err create(vx_call *call, vx_err (*read_end)(vx_call *, vx_portal *)) {
    vx_level *level = vx_game_level(call->game);
    vx_ivec3 low, high;
    vx_portal portal = {0};
    vx_class *type;
    VX_TRY(vx_arg_box(call, &low, &high));
    VX_TRY(set_size(low, high, &portal));
    VX_TRY(read_end(call, &portal));
    VX_TRY(vx_factory_find_class(level->factory, VX_PORTAL_CLASS, &type));
    VX_TRY(vx_saving_check_room(call->game));
    if (!vx_level_room(level))
        return vx_fail(VX_ERR_LIMIT, "this world has no room for another actor");
    vx_spawn_def def = vx_spawn_def_at(vx_pos_move(
        vx_pos_of_block_centre(low), vx_v3_scale(vx_i3_to_v3(vx_i3_sub(high, low)), 0.5f)));
    def.components = &(vx_prototypes){&(vx_prototype){VX_PORTAL, &portal}, 1, 1};
    VX_TRY(vx_call_need_chunk(call, def.motion.position.chunk));
    VX_TRY(paint(call, low, high, add_glow));
    vx_actor_ref made;
    VX_TRY(vx_level_spawn(level, VX_PORTAL_CLASS, &def, &made));
    vx_call_note_spawn(call, made.id);
    return vx_call_answer_when_durable(call, describe(call, made.actor));
}

vx_err vx_command_portal_create(vx_call *call) {
    return create(call, read_world);
}

vx_err vx_command_portal_server(vx_call *call) {
    return create(call, read_server);
}

vx_err vx_command_portal_delete(vx_call *call) {
    vx_level *level = vx_game_level(call->game);
    vx_actor *actor;
    VX_TRY(vx_saving_check_room(call->game));
    VX_TRY(vx_arg_actor(call, &actor));
    const vx_portal *portal = portal_of(call, actor);
    const vx_actor_id id = actor->id;
    if (!portal || actor->possessed)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " is no portal", id);
    const vx_pos centre = actor->motion.position;
    vx_call_hold_chunk(call, centre.chunk);
    vx_ivec3 low, high; /* of the blocks whose centres are inside it */
    for (int axis = 0; axis < 3; axis++) {
        const double middle = vx_pos_metres(centre, axis);
        const double reach = VX_MAX(portal->size.v[axis] / 2 - 0.5, 0);
        low.v[axis] = (int32_t)VX_MAX(floor(middle - reach), -VX_WORLD_LIMIT);
        high.v[axis] = (int32_t)VX_MIN(floor(middle + reach), VX_WORLD_LIMIT - 1);
    }
    VX_TRY(paint(call, low, high, remove_glow));
    vx_call_note_actor(call, vx_actor_change_begin_removal(level, call->game->actor_store, actor));
    vx_level_destroy_actor(level, actor);
    vx_call_say(call, "deleted portal %" PRIu64, id);
    return vx_call_answer_when_durable(call, json_pack("{sI}", "id", (json_int_t)id));
}

/* ---- Listing ---- */

typedef struct search {
    size_t slot, chunks_loaded;
} search;

/* Loads the stored ones of the base game's class, and then takes all that are loaded. */
static vx_err gather(vx_call *call) {
    search *self = vx_call_memory(call, sizeof *self);
    const vx_actor_store *actor_store = call->game->actor_store;
    VX_TRY(vx_call_need_all_actors(call));
    for (; self->slot < vx_actor_store_slots(actor_store); self->slot++) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_A_LOOK));
        const vx_actor *loaded;
        const vx_stored_actor *stored = vx_actor_store_at(actor_store, self->slot, &loaded);
        if (stored && strcmp(stored->class_name, VX_PORTAL_CLASS) == 0)
            vx_call_hold_chunk(call, stored->position.chunk);
        if (call->held.count > VX_LEVEL_MAX_CHUNKS)
            return vx_fail(VX_ERR_LIMIT, "they are in more than %d chunks; use \"actors portal\"",
                           VX_LEVEL_MAX_CHUNKS);
    }
    for (; self->chunks_loaded < call->held.count; self->chunks_loaded++)
        if (vx_loader_check(call->game->loader, call->held.items[self->chunks_loaded]) ==
            VX_ERR_NOT_LOADED)
            return vx_call_wait(call, "chunks to load");
    VX_EACH (entry, &vx_game_level(call->game)->stores[VX_PORTAL].entries)
        vx_call_add_row(call, &entry->owner->id);
    return VX_OK;
}

static int by_id(const void *left, const void *right) {
    const vx_actor_id a = *(const vx_actor_id *)left, b = *(const vx_actor_id *)right;
    return (a > b) - (a < b);
}

static json_t *describe_row(vx_call *call, const void *id) {
    const vx_actor *actor = vx_level_find(vx_game_level(call->game), *(const vx_actor_id *)id);
    return actor && portal_of(call, actor) ? describe(call, actor) : NULL;
}

vx_err vx_command_portal_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather,
                                     .row_size = sizeof(vx_actor_id),
                                     .compare = by_id,
                                     .describe = describe_row,
                                     .effort = EFFORT_OF_A_ROW,
                                     .if_empty = "this world has no portal"};
    return vx_call_answer_rows(call, &rows);
}
