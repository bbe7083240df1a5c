#include "server/modules/host.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/log.h"
#include "core/number.h"
#include "server/accounts/authors.h"
#include "server/game/edits.h"
#include "server/game/game.h"
#include "server/game/presence.h"
#include "server/game/saving.h"
#include "server/worlds/travel.h"
#include "world/components/body.h"
#include "world/components/damage.h"
#include "world/components/health.h"
#include "world/field/field.h"
#include "world/level/blame.h"
#include "world/sound/sound.h"

/* Makes a function of the module API fail, by returning false or 0. */
#define REFUSE(...) (vx_error_set(__VA_ARGS__), 0)

static const vx_module_context *context_of(const vx_module_self *self) {
    return (const vx_module_context *)self;
}

static vx_game *game_of(const vx_module_self *self) {
    return context_of(self)->game;
}

static vx_level *level_of(const vx_module_self *self) {
    return vx_game_level(game_of(self));
}

static vx_err read_id(const vx_module_self *self, const char *text, vx_id *id) {
    return vx_id_parse(text ? text : "", context_of(self)->module->name, id);
}

static vx_err read_pos(vx_module_vector at, vx_pos *pos) {
    return vx_pos_of_metres((double[]){at.x, at.y, at.z}, pos)
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "%s %s %s is not inside the world", VX_NUMBER(at.x),
                         VX_NUMBER(at.y), VX_NUMBER(at.z));
}

static vx_err read_vec3(vx_module_vector from, double max_length, vx_vec3 *vector) {
    if (!(from.x * from.x + from.y * from.y + from.z * from.z <= max_length * max_length))
        return vx_fail(VX_ERR_INVALID, "%s %s %s is not a vector of length %s or less",
                       VX_NUMBER(from.x), VX_NUMBER(from.y), VX_NUMBER(from.z),
                       VX_NUMBER(max_length));
    *vector = vx_v3((float)from.x, (float)from.y, (float)from.z);
    return VX_OK;
}

static vx_module_vector vector_of(vx_vec3 vector) {
    return (vx_module_vector){vector.x, vector.y, vector.z};
}

static vx_err find_actor(const vx_module_self *self, vx_module_actor id, vx_actor **actor) {
    *actor = id == self->actor ? context_of(self)->actor : vx_level_find(level_of(self), id);
    return *actor ? VX_OK : vx_fail(VX_ERR_NOT_FOUND, "actor %" PRIu64 " is not here", id);
}

/* One that may still be changed, and is about to be. */
static vx_err find_living(const vx_module_self *self, vx_module_actor id, vx_actor **actor) {
    VX_TRY(find_actor(self, id, actor));
    if ((*actor)->state == VX_ACTOR_DOOMED)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " is leaving", id);
    vx_blame_change(level_of(self), *actor, context_of(self)->player);
    return VX_OK;
}

static vx_err find_non_player(const vx_module_self *self, vx_module_actor id, vx_actor **actor) {
    VX_TRY(find_living(self, id, actor));
    return (*actor)->possessed ? vx_fail(VX_ERR_REFUSED, "%s is a player", (*actor)->name) : VX_OK;
}

static vx_err find_type(const vx_module_self *self, const char *name,
                        const vx_component_type **type) {
    const vx_factory *factory = level_of(self)->factory;
    vx_id id;
    VX_TRY(read_id(self, name, &id));
    return vx_factory_find_component(factory,
                                     vx_factory_component(factory, id.text) ? id.text : name, type);
}

static vx_err find_property(const vx_module_self *self, const char *component, const char *name,
                            const vx_component_type **type, const vx_property **property) {
    VX_TRY(find_type(self, component, type));
    return vx_component_find_property(*type, name ? name : "", property);
}

static VX_PRINTF(2) void write_log(const vx_module_self *self, const char *format, ...) {
    char line[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    vx_log_info("module %s: %s", context_of(self)->module->name, line);
}

static double next_random(const vx_module_self *self) {
    return (double)(vx_random_next(&level_of(self)->random) >> 11) * 0x1p-53;
}

static vx_module_actor spawn(const vx_module_self *self, const char *class_id,
                             vx_module_vector at) {
    vx_id id;
    vx_pos pos;
    vx_actor_ref spawned;
    if (read_id(self, class_id, &id) || read_pos(at, &pos) || vx_saving_check_room(game_of(self)))
        return 0;
    if (context_of(self)->module->leaving)
        return REFUSE("the module is being unloaded");
    if (strcmp(id.text, VX_PLAYER_CLASS) == 0)
        return REFUSE("only players have the class %s", id.text);
    const vx_spawn_def def = vx_spawn_def_at(pos);
    vx_level_lock(level_of(self)); /* so that its first callbacks know the spawner */
    const vx_err err = vx_level_spawn(level_of(self), id.text, &def, &spawned);
    if (!err)
        spawned.actor->blame.spawner = context_of(self)->player;
    vx_level_unlock(level_of(self));
    return err ? 0 : spawned.id;
}

static bool destroy(const vx_module_self *self, vx_module_actor id) {
    vx_actor *actor;
    if (find_non_player(self, id, &actor))
        return false;
    vx_level_destroy_actor(level_of(self), actor);
    return true;
}

static bool describe(const vx_module_self *self, vx_module_actor id, vx_module_actor_info *info) {
    vx_actor *actor;
    if (find_actor(self, id, &actor))
        return false;
    const vx_pos feet = actor->motion.position;
    const vx_ivec3 up = vx_side_normal(actor->motion.up);
    *info = (vx_module_actor_info){
        .class_id = actor->type->id.text,
        .name = actor->name,
        .position = {vx_pos_metres(feet, 0), vx_pos_metres(feet, 1), vx_pos_metres(feet, 2)},
        .velocity = vector_of(actor->motion.velocity),
        .look = vector_of(actor->look),
        .up = {up.x, up.y, up.z},
        .grounded = actor->motion.grounded,
        .player = actor->possessed};
    return true;
}

static size_t within(const vx_module_self *self, vx_module_vector centre, double radius,
                     vx_module_actor *found, size_t capacity) {
    vx_actor_list *nearby = &context_of(self)->module->nearby;
    vx_pos pos;
    if (read_pos(centre, &pos))
        return 0;
    if (!(radius >= 0 && radius <= VX_MAX_SEARCH_RADIUS))
        return REFUSE("the radius is %s; use 0 to %d", VX_NUMBER(radius), VX_MAX_SEARCH_RADIUS);
    vx_level_search(level_of(self), pos, (float)radius, nearby);
    for (size_t i = 0; i < VX_MIN(capacity, nearby->count); i++)
        found[i] = nearby->items[i]->id;
    return nearby->count;
}

static bool teleport(const vx_module_self *self, vx_module_actor id, vx_module_vector to) {
    vx_actor *actor;
    vx_pos pos;
    if (find_living(self, id, &actor) || read_pos(to, &pos))
        return false;
    vx_level_warp(level_of(self), actor, &(vx_motion){.position = pos, .up = actor->motion.up});
    return true;
}

static bool set_velocity(const vx_module_self *self, vx_module_actor id, vx_module_vector to) {
    vx_actor *actor;
    if (find_living(self, id, &actor) || read_vec3(to, VX_MAX_SPEED, &actor->motion.velocity))
        return false;
    actor->motion.grounded = false;
    vx_level_note_change(level_of(self), actor);
    return true;
}

static bool steer(const vx_module_self *self, vx_module_actor id, vx_module_vector direction,
                  bool jump) {
    vx_actor *actor;
    vx_intent intent = {.jump = jump};
    if (find_non_player(self, id, &actor) ||
        read_vec3(direction, 4.0 * VX_WORLD_LIMIT, &intent.move))
        return false;
    vx_body *body = vx_body_of(level_of(self), actor);
    if (!body)
        return REFUSE("actor %" PRIu64 " has no body", id);
    body->intent = intent;
    return true;
}

static bool hurt(const vx_module_self *self, vx_module_actor id, double damage) {
    vx_actor *actor;
    if (find_living(self, id, &actor))
        return false;
    if (!(damage >= 0 && damage <= VX_MAX_DAMAGE))
        return REFUSE("the damage is %s; use 0 to %d", VX_NUMBER(damage), VX_MAX_DAMAGE);
    if (actor->state == VX_ACTOR_SPAWNING)
        return REFUSE("actor %" PRIu64 " cannot be hurt in the step of its spawn", id);
    if (!vx_health_of(level_of(self), actor))
        return REFUSE("actor %" PRIu64 " has no health", id);
    return !vx_damage_deal(level_of(self), (vx_blow){actor, context_of(self)->actor, "module",
                                                     .damage = (float)damage});
}

static bool attach(const vx_module_self *self, vx_module_actor id, const char *component) {
    vx_actor *actor;
    const vx_component_type *type;
    return !find_living(self, id, &actor) && !find_type(self, component, &type) &&
           !vx_component_attach(level_of(self), actor, type->kind, NULL);
}

static bool detach(const vx_module_self *self, vx_module_actor id, const char *component) {
    vx_actor *actor;
    const vx_component_type *type;
    if (find_living(self, id, &actor) || find_type(self, component, &type))
        return false;
    if (vx_component_is_vital(actor, type->kind))
        return REFUSE("actor %" PRIu64 " needs its %s", id, type->id.text);
    vx_component_detach(level_of(self), actor, type->kind);
    return true;
}

/* As vx_property_parse() reads it. The caller frees it. */
static char *spell(const vx_value *value) {
    switch (value->type) {
    case VX_VALUE_BOOL:
        return vx_copy_string(value->flag ? "true" : "false");
    case VX_VALUE_INT:
        return vx_format("%" PRId32, value->integer);
    case VX_VALUE_FLOAT:
        return vx_format("%s", VX_NUMBER(value->number));
    case VX_VALUE_VEC3:
        return vx_format("%s,%s,%s", VX_NUMBER(value->vector.x), VX_NUMBER(value->vector.y),
                         VX_NUMBER(value->vector.z));
    case VX_VALUE_ACTOR:
        return vx_format("%" PRIu64, value->actor);
    case VX_VALUE_DOUBLE:
        return vx_format("%s", VX_NUMBER(value->reals[0]));
    case VX_VALUE_DVEC3:
        return vx_format("%s,%s,%s", VX_NUMBER(value->reals[0]), VX_NUMBER(value->reals[1]),
                         VX_NUMBER(value->reals[2]));
    default:
        return vx_copy_string(value->text);
    }
}

static bool get(const vx_module_self *self, vx_module_actor id, const char *component,
                const char *name, char *text, size_t capacity) {
    vx_actor *actor;
    const vx_component_type *type;
    const vx_property *property;
    if (find_actor(self, id, &actor) || find_property(self, component, name, &type, &property))
        return false;
    const void *data = vx_component_get(level_of(self), actor, type->kind);
    if (!data)
        return REFUSE("actor %" PRIu64 " has no %s", id, type->id.text);
    const vx_value value = vx_property_get(property, data);
    char *spelled = spell(&value);
    const size_t size = strlen(spelled) + 1;
    if (size <= capacity)
        memcpy(text, spelled, size);
    free(spelled);
    return size <= capacity || REFUSE("%s needs %zu bytes", property->name, size);
}

static bool set(const vx_module_self *self, vx_module_actor id, const char *component,
                const char *name, const char *text) {
    vx_actor *actor;
    const vx_component_type *type;
    const vx_property *property;
    vx_value value;
    return !find_living(self, id, &actor) &&
           !find_property(self, component, name, &type, &property) &&
           !vx_property_parse(property, text ? text : "", &value) &&
           !vx_component_set(level_of(self), actor, type->kind, property, &value);
}

static bool not_loaded(vx_module_vector at) {
    return REFUSE("the world is not loaded at %s %s %s", VX_NUMBER(at.x), VX_NUMBER(at.y),
                  VX_NUMBER(at.z));
}

static const char *get_block(const vx_module_self *self, vx_module_vector at) {
    const vx_game *game = game_of(self);
    vx_pos pos;
    vx_block block;
    if (read_pos(at, &pos))
        return NULL;
    if (vx_world_block(game->world, vx_pos_block(pos), &block))
        return vx_block_type_of(game->types, block)->id.text;
    not_loaded(at);
    return NULL;
}

static bool set_block(const vx_module_self *self, vx_module_vector at, const char *name,
                      unsigned orientation) {
    vx_game *game = game_of(self);
    vx_pos pos;
    vx_id id;
    uint16_t type;
    if (orientation >= VX_ORIENTATIONS)
        return REFUSE("the orientation is %u; use 0 to %d", orientation, VX_ORIENTATIONS - 1);
    if (game->blocks_closed)
        return REFUSE("this step's blocks are saved already, as when chunks load or unload");
    const uint32_t player = context_of(self)->player;
    vx_module *module = context_of(self)->module;
    return !read_pos(at, &pos) && !read_id(self, name, &id) &&
           !vx_block_types_find(game->types, id.text, &type) &&
           (player || !vx_author_of_mod(vx_game_store(game), module->name, &module->author)) &&
           !vx_edit_block(game, vx_pos_block(pos), vx_block_make(type, orientation),
                          player ? player : module->author);
}

static bool field(const vx_module_self *self, vx_module_vector at, vx_module_vector *result) {
    vx_pos pos;
    vx_vec3 acceleration;
    if (read_pos(at, &pos))
        return false;
    if (!vx_field_at(game_of(self)->world, pos, &acceleration))
        return not_loaded(at);
    *result = vector_of(acceleration);
    return true;
}

static bool play_sound(const vx_module_self *self, const char *name, vx_module_vector at) {
    vx_pos pos;
    vx_id id;
    const vx_sound *sound;
    if (read_pos(at, &pos) || read_id(self, name, &id) ||
        vx_sound_look_up(level_of(self), id.text, &sound))
        return false;
    const vx_sound_def def = vx_sound_at(&sound->id, pos);
    return vx_sound_play(level_of(self), &def) || REFUSE("this step has too many sounds");
}

static const char *world_name(const vx_module_self *self) {
    return game_of(self)->record->name;
}

static bool travel(const vx_module_self *self, vx_module_actor id, const char *world,
                   const vx_module_vector *at) {
    vx_module *module = context_of(self)->module;
    vx_actor *actor;
    vx_world_entry *to;
    vx_destination destination = {.kind = at ? VX_TO_POSITION : VX_TO_LAST_PLACE};
    if (find_living(self, id, &actor) || vx_worlds_find(module->worlds, world ? world : "", &to) ||
        (at && read_pos(*at, &destination.position)))
        return false;
    vx_avatar *avatar = vx_avatar_of_actor(game_of(self), actor);
    if (!avatar)
        return REFUSE("actor %" PRIu64 " is not a player", id);
    if (module->sending)
        return REFUSE("a player cannot be sent from the event that sending one raised");
    module->sending = true;
    const vx_err err = vx_travel_begin(module->worlds, avatar, to, &destination, NULL);
    module->sending = false;
    return !err;
}

const vx_module_host vx_module_functions = {
    .error = vx_error_message,
    .log = write_log,
    .random = next_random,
    .spawn = spawn,
    .destroy = destroy,
    .describe = describe,
    .within = within,
    .teleport = teleport,
    .set_velocity = set_velocity,
    .steer = steer,
    .hurt = hurt,
    .attach = attach,
    .detach = detach,
    .get = get,
    .set = set,
    .get_block = get_block,
    .set_block = set_block,
    .field = field,
    .play_sound = play_sound,
    .world = world_name,
    .travel = travel,
};
