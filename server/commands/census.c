/* Commands that list and show actors. */
#include <inttypes.h>
#include <stdio.h>

#include "server/commands/command.h"
#include "world/level/describe.h"

typedef struct listed {
    const vx_actor *actor;
    float distance;
} listed;

static int by_distance_then_id(const void *left, const void *right) {
    const listed *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->actor->id > b->actor->id) - (a->actor->id < b->actor->id);
}

static json_t *summary(const vx_actor *actor) {
    return json_pack("{sI ss ss* so}", "id", (json_int_t)actor->id, "class", actor->type->id.text,
                     "name", actor->name[0] ? actor->name : NULL, "position",
                     vx_pos_json(actor->motion.position));
}

/* `only` and `centre` may be NULL. */
static vx_err answer_list(vx_call *call, const vx_actor_list *actors, const vx_class *only,
                          const vx_pos *centre) {
    listed *rows = vx_alloc(actors->count + 1, sizeof *rows);
    size_t count = 0;
    VX_EACH (actor, actors) {
        vx_pos at = (*actor)->motion.position;
        if (!only || (*actor)->type == only)
            rows[count++] = (listed){*actor, centre ? vx_v3_length(vx_pos_delta(*centre, at)) : 0};
    }
    qsort(rows, count, sizeof *rows, by_distance_then_id);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const vx_actor *actor = rows[i].actor;
        vx_pos at = actor->motion.position;
        vx_call_say(call, "%" PRIu64 " %s at %.2f %.2f %.2f%s%s", actor->id, actor->type->id.text,
                    vx_pos_metres(at, 0), vx_pos_metres(at, 1), vx_pos_metres(at, 2),
                    actor->name[0] ? " " : "", actor->name);
        json_array_append_new(list, summary(actor));
    }
    free(rows);
    return vx_call_answer(call, list);
}

static vx_err read_optional_class(vx_call *call, vx_class **type) {
    const char *name = vx_arg_word(call);
    *type = NULL;
    return name ? vx_factory_find_class(&call->server->engine->factory, name, type) : VX_OK;
}

vx_err vx_command_actors(vx_call *call) {
    vx_class *only;
    VX_TRY(read_optional_class(call, &only));
    return answer_list(call, &vx_server_level(call->server)->actors, only, NULL);
}

vx_err vx_command_actors_near(vx_call *call) {
    vx_pos centre = {0};
    double radius = 0;
    VX_TRY(vx_arg_pos(call, &centre));
    VX_TRY(vx_arg_float(call, 0, VX_MAX_SEARCH_RADIUS, &radius));
    vx_level_search(vx_server_level(call->server), centre, (float)radius, &call->server->nearby);
    return answer_list(call, &call->server->nearby, NULL, &centre);
}

vx_err vx_command_count_actors(vx_call *call) {
    vx_class *only;
    VX_TRY(read_optional_class(call, &only));
    size_t count = only ? only->instances : vx_server_level(call->server)->actors.count;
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
    json_t *json = summary(actor);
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
