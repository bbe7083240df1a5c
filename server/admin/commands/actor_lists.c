/* Commands that list and show actors. */
#include <inttypes.h>
#include <stdio.h>

#include "server/admin/commands/actor_arguments.h"
#include "server/admin/commands/table.h"
#include "server/command/job.h"
#include "server/command/rows.h"
#include "world/level/describe.h"

enum { MAX_LISTED = 100000 }; /* keeps a reply well inside the control protocol's limit */

enum { EFFORT_OF_A_LOOK = 100, EFFORT_OF_A_ROW = 10000 };

typedef struct listed {
    vx_stored_actor known;
    float distance;
    bool loaded;
    char name[VX_ACTOR_NAME_SIZE];
} listed;

typedef struct census {
    bool begun, near, only_counts;
    vx_id only;    /* a class, or an empty text */
    double radius; /* around `centre`, if it is `near` */
    vx_pos centre;
    size_t slot, count;
    vx_map class_names; /* of transient actors, whose class may go before they are described */
} census;

static void clean_up(void *memory) {
    census *taken = memory;
    VX_MAP_EACH (entry, &taken->class_names)
        free(entry->value);
    vx_map_free(&taken->class_names);
}

static census *census_of(vx_call *call) {
    return vx_call_job_memory(call, sizeof(census), clean_up);
}

static listed row_of(const vx_actor *actor, const char *class_name) {
    listed row = {{actor->id, class_name, actor->motion.position}, .loaded = true};
    memcpy(row.name, actor->name, sizeof row.name);
    return row;
}

static void offer(vx_call *call, census *taken, listed row) {
    if (taken->only.text[0] && strcmp(taken->only.text, row.known.class_name) != 0)
        return;
    if (taken->near) {
        row.distance = vx_v3_length(vx_pos_delta(taken->centre, row.known.position));
        if (row.distance > taken->radius)
            return;
    }
    if (++taken->count <= MAX_LISTED && !taken->only_counts)
        vx_call_add_row(call, &row);
}

static void offer_transient(vx_call *call, census *taken) {
    VX_EACH (each, &vx_game_level(call->game)->actors) {
        const vx_actor *actor = *each;
        if (actor->persistent)
            continue;
        const vx_key key = vx_key_number((uintptr_t)actor->type);
        if (!vx_map_get(&taken->class_names, key))
            vx_map_put(&taken->class_names, key, vx_copy_string(actor->type->id.text));
        offer(call, taken, row_of(actor, vx_map_get(&taken->class_names, key)));
    }
}

static vx_err take(vx_call *call, census *taken) {
    const vx_actor_store *actor_store = call->game->actor_store;
    VX_TRY(vx_call_need_all_actors(call));
    if (!taken->begun) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_A_LOOK * vx_game_level(call->game)->actors.count));
        taken->begun = true;
        offer_transient(call, taken);
    }
    for (; taken->slot < vx_actor_store_slots(actor_store); taken->slot++) {
        VX_TRY(vx_call_spend(call, EFFORT_OF_A_LOOK));
        const vx_actor *actor;
        const vx_stored_actor *stored = vx_actor_store_at(actor_store, taken->slot, &actor);
        if (stored)
            offer(call, taken,
                  actor ? row_of(actor, stored->class_name) : (listed){.known = *stored});
    }
    if (taken->count > MAX_LISTED && !taken->only_counts)
        return vx_fail(VX_ERR_LIMIT,
                       "%zu actors are more than the %d of a list; use \"actors near\"",
                       taken->count, MAX_LISTED);
    return VX_OK;
}

/* Of the class that the next argument names, if there is one. Only stored actors may know it. */
static vx_err take_by_class(vx_call *call) {
    census *taken = census_of(call);
    const char *name = vx_arg_word(call);
    if (name)
        VX_TRY(vx_id_parse(name, "base", &taken->only));
    VX_TRY(take(call, taken));
    vx_class *type;
    if (name && taken->count == 0)
        VX_TRY(vx_factory_find_class(call->game->engine->factory, name, &type));
    return VX_OK;
}

static vx_err take_near(vx_call *call) {
    census *taken = census_of(call);
    taken->near = true;
    VX_TRY(vx_arg_pos(call, &taken->centre));
    VX_TRY(vx_arg_float(call, 0, VX_WORLD_LIMIT, &taken->radius));
    return take(call, taken);
}

static int by_distance_then_id(const void *left, const void *right) {
    const listed *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->known.id > b->known.id) - (a->known.id < b->known.id);
}

static const char *name_of(const listed *row) {
    return row->name[0] ? row->name : NULL;
}

static json_t *summary(const listed *row) {
    return json_pack("{sI ss ss* so sb}", "id", (json_int_t)row->known.id, "class",
                     row->known.class_name, "name", name_of(row), "position",
                     vx_pos_json(row->known.position), "loaded", row->loaded);
}

static json_t *describe(vx_call *call, const void *each) {
    const listed *row = each;
    const vx_pos at = row->known.position;
    const char *note = row->loaded ? name_of(row) : "(not loaded)";
    vx_call_say(call, "%" PRIu64 " %s at %.2f %.2f %.2f%s%s", row->known.id, row->known.class_name,
                vx_pos_metres(at, 0), vx_pos_metres(at, 1), vx_pos_metres(at, 2), note ? " " : "",
                note ? note : "");
    return summary(row);
}

#define ACTOR_ROWS(taking)                                                              \
    {                                                                                   \
        .gather = (taking), .row_size = sizeof(listed), .compare = by_distance_then_id, \
        .describe = describe, .effort = EFFORT_OF_A_ROW                                 \
    }

vx_err vx_command_actors(vx_call *call) {
    static const vx_rows_def rows = ACTOR_ROWS(take_by_class);
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_actors_near(vx_call *call) {
    static const vx_rows_def rows = ACTOR_ROWS(take_near);
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_count_actors(vx_call *call) {
    census *taken = census_of(call);
    taken->only_counts = true;
    VX_TRY(take_by_class(call));
    vx_call_say(call, "%zu", taken->count);
    return vx_call_answer(call, json_pack("{sI}", "count", (json_int_t)taken->count));
}

/* Each line begins with the name that `set` takes. */
static void say_properties(vx_call *call, json_t *components) {
    json_t *lines = json_object(), *properties, *value;
    const char *component, *property;
    json_object_foreach (components, component, properties) {
        json_object_foreach (properties, property, value) {
            char name[VX_ID_SIZE + VX_PROPERTY_NAME_SIZE];
            snprintf(name, sizeof name, "%s.%s", component, property);
            json_object_set(lines, name, value);
        }
        if (json_object_size(properties) == 0)
            json_object_set(lines, component, properties);
    }
    vx_call_say_fields(call, lines);
    json_decref(lines);
}

vx_err vx_command_inspect(vx_call *call) {
    const vx_level *level = vx_game_level(call->game);
    vx_actor *actor;
    VX_TRY(vx_arg_actor(call, &actor));
    const vx_motion *motion = &actor->motion;
    const listed row = row_of(actor, actor->type->id.text);
    json_t *json = summary(&row);
    json_object_update_new(
        json, json_pack("{so so ss sb sb so}", "velocity", vx_vec3_json(motion->velocity), "look",
                        vx_vec3_json(actor->look), "up", vx_side_words[motion->up], "grounded",
                        motion->grounded, "persistent", actor->persistent, "disabled",
                        vx_disabled_json(level, actor)));
    vx_call_say_fields(call, json);
    json_t *components = vx_components_json(level, actor, 0, 0);
    say_properties(call, components);
    json_object_set_new(json, "components", components);
    return vx_call_answer(call, json);
}
