/* Commands that list and show actors. */
#include <inttypes.h>
#include <stdio.h>

#include "server/commands/command.h"
#include "world/level/describe.h"

enum { MAX_LISTED = 100000 }; /* keeps a reply well inside the control protocol's limit */

typedef struct listed {
    vx_stored_actor known;
    const vx_actor *actor; /* NULL unless it is loaded */
    float distance;
} listed;

typedef struct census {
    vx_id only;    /* a class, or an empty text */
    double radius; /* around `centre`; negative for the whole world */
    vx_pos centre;
    VX_ARRAY(listed) rows;
} census;

static listed row_of(const vx_actor *actor) {
    return (listed){{actor->id, actor->type->id.text, actor->motion.position}, .actor = actor};
}

static void offer(census *taken, listed row) {
    if (taken->only.text[0] && strcmp(taken->only.text, row.known.class_name) != 0)
        return;
    if (taken->radius >= 0) {
        row.distance = vx_v3_length(vx_pos_delta(taken->centre, row.known.position));
        if (row.distance > taken->radius)
            return;
    }
    vx_array_push(&taken->rows, row);
}

static void take(const vx_server *server, census *taken) {
    const vx_level *level = vx_server_level(server);
    VX_EACH (actor, &level->actors)
        offer(taken, row_of(*actor));
    VX_MAP_EACH (entry, vx_keeper_index(server->keeper)) {
        const vx_stored_actor *stored = entry->value;
        if (!vx_level_find(level, stored->id))
            offer(taken, (listed){.known = *stored});
    }
}

/* Of the class that the next argument names, if there is one. Only stored actors may know it. */
static vx_err take_by_class(vx_call *call, census *taken) {
    *taken = (census){.radius = -1};
    const char *name = vx_arg_word(call);
    if (name)
        VX_TRY(vx_id_parse(name, "base", &taken->only));
    VX_TRY(vx_call_need_all_actors(call));
    take(call->server, taken);
    vx_class *type;
    if (name && taken->rows.count == 0)
        VX_TRY(vx_factory_find_class(&call->server->engine->factory, name, &type));
    return VX_OK;
}

static int by_distance_then_id(const void *left, const void *right) {
    const listed *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->known.id > b->known.id) - (a->known.id < b->known.id);
}

static const char *name_of(const listed *row) {
    return row->actor && row->actor->name[0] ? row->actor->name : NULL;
}

static json_t *summary(const listed *row) {
    return json_pack("{sI ss ss* so sb}", "id", (json_int_t)row->known.id, "class",
                     row->known.class_name, "name", name_of(row), "position",
                     vx_pos_json(row->known.position), "loaded", row->actor != NULL);
}

/* Frees the census. */
static vx_err answer_list(vx_call *call, census *taken) {
    size_t count = taken->rows.count;
    if (count > MAX_LISTED) {
        vx_array_free(&taken->rows);
        return vx_fail(VX_ERR_LIMIT,
                       "%zu actors are more than the %d of a list; use \"actors near\"", count,
                       MAX_LISTED);
    }
    if (count)
        qsort(taken->rows.items, count, sizeof(listed), by_distance_then_id);
    json_t *list = json_array();
    VX_EACH (row, &taken->rows) {
        const vx_pos at = row->known.position;
        const char *note = row->actor ? name_of(row) : "(not loaded)";
        vx_call_say(call, "%" PRIu64 " %s at %.2f %.2f %.2f%s%s", row->known.id,
                    row->known.class_name, vx_pos_metres(at, 0), vx_pos_metres(at, 1),
                    vx_pos_metres(at, 2), note ? " " : "", note ? note : "");
        json_array_append_new(list, summary(row));
    }
    vx_array_free(&taken->rows);
    return vx_call_answer(call, list);
}

vx_err vx_command_actors(vx_call *call) {
    census taken;
    VX_TRY(take_by_class(call, &taken));
    return answer_list(call, &taken);
}

vx_err vx_command_actors_near(vx_call *call) {
    census taken = {0};
    VX_TRY(vx_arg_pos(call, &taken.centre));
    VX_TRY(vx_arg_float(call, 0, VX_WORLD_LIMIT, &taken.radius));
    VX_TRY(vx_call_need_all_actors(call));
    take(call->server, &taken);
    return answer_list(call, &taken);
}

vx_err vx_command_count_actors(vx_call *call) {
    census taken;
    VX_TRY(take_by_class(call, &taken));
    size_t count = taken.rows.count;
    vx_array_free(&taken.rows);
    vx_call_say(call, "%zu", count);
    return vx_call_answer(call, json_pack("{sI}", "count", (json_int_t)count));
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
    const vx_level *level = vx_server_level(call->server);
    vx_actor *actor;
    VX_TRY(vx_arg_actor(call, &actor));
    const vx_motion *motion = &actor->motion;
    const listed row = row_of(actor);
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
