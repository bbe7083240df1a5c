#include "world/components/riding.h"

#include <inttypes.h>

#include "core/number.h"
#include "world/blocks/ray.h"
#include "world/components/controller.h"
#include "world/physics/reckon.h"

#define SLACK 1.5f /* m by which blocks may keep a rider from its seat */
#define GAP 0.05f  /* m between one who has got off and the carrier */

static vx_rider *rider_of(const vx_level *level, const vx_actor *actor) {
    return vx_component_get(level, actor, VX_RIDER);
}

static uint32_t flags_of(const vx_level *level, const vx_actor *actor) {
    const vx_component_store *store = &level->stores[VX_RIDER];
    return store->entries.items[vx_component_place(store, actor) - 1].flags;
}

static bool takes_part(const vx_actor *actor) {
    return actor && actor->state != VX_ACTOR_DOOMED && !actor->hidden;
}

/* False once it has got off, or has been teleported or switched off. */
static bool holds_on(const vx_level *level, const vx_actor *actor, const vx_rider *rider) {
    return rider && rider->carrier_id && rider->warps == actor->warps && takes_part(actor) &&
           !(flags_of(level, actor) & (VX_COMPONENT_DISABLED | VX_COMPONENT_DETACHED));
}

vx_actor *vx_carrier_of(const vx_level *level, const vx_actor *actor) {
    const vx_rider *rider = rider_of(level, actor);
    vx_actor *carrier = holds_on(level, actor, rider) ? vx_actor_deref(rider->carrier) : NULL;
    return takes_part(carrier) ? carrier : NULL;
}

/* Goes down the pile from `*actor`, as far as `stop` or one past the limit, and counts. */
static int descend(const vx_level *level, const vx_actor **actor, const vx_actor *stop) {
    int depth = 0;
    for (; *actor != stop && depth <= VX_MAX_RIDING_DEPTH; depth++) {
        const vx_actor *carrier = vx_carrier_of(level, *actor);
        if (!carrier)
            break;
        *actor = carrier;
    }
    return depth;
}

static int depth_of(const vx_level *level, const vx_actor *actor) {
    return descend(level, &actor, NULL);
}

const vx_actor *vx_lowest_carrier(const vx_level *level, const vx_actor *actor) {
    descend(level, &actor, NULL);
    return actor;
}

void vx_riders_of(const vx_level *level, const vx_actor *carrier, vx_actor_list *riders) {
    VX_EACH (entry, &level->stores[VX_RIDER].entries)
        if (vx_carrier_of(level, entry->owner) == carrier)
            vx_array_push(riders, entry->owner);
}

/* ---- Seats ---- */

static float distance(vx_pos from, vx_pos to) {
    return vx_v3_length(vx_pos_delta(from, to));
}

static vx_vec3 up_of(const vx_actor *actor) {
    return vx_i3_to_v3(vx_side_normal(actor->motion.up));
}

static vx_vec3 forward_of(const vx_actor *actor) {
    const int upright = actor->motion.up / 2;
    vx_vec3 forward = actor->look;
    forward.v[upright] = 0;
    if (vx_v3_length(forward) < 1e-3f)
        forward.v[(upright + 1) % 3] = 1;
    return vx_v3_unit(forward);
}

static vx_pos seat_on(const vx_actor *carrier, vx_vec3 offset) {
    const vx_vec3 up = up_of(carrier), forward = forward_of(carrier);
    const vx_vec3 level =
        vx_v3_add(vx_v3_scale(vx_v3_cross(forward, up), offset.x), vx_v3_scale(forward, offset.z));
    return vx_pos_move(carrier->motion.position, vx_v3_add(level, vx_v3_scale(up, offset.y)));
}

typedef enum approach { SEATED, HELD_BACK, NOT_LOADED } approach;

/* Moves `motion` only if it gets there. An actor without a body is not stopped by blocks. */
static approach slide_to_seat(const vx_level *level, const vx_body *body, const vx_actor *carrier,
                              vx_vec3 offset, vx_motion *motion) {
    const vx_pos seat = seat_on(carrier, offset);
    /* At rest and grounded, so that it is not shown running or falling. */
    vx_motion moved = {body ? motion->position : seat, .up = body ? motion->up : carrier->motion.up,
                       .grounded = true};
    if (distance(motion->position, seat) > VX_MAX_MOUNT_DISTANCE)
        return HELD_BACK;
    if (body && !vx_physics_carry(level->world, &body->physique, seat, carrier->motion.up, &moved))
        return NOT_LOADED;
    if (distance(moved.position, seat) > SLACK || !vx_pos_valid(moved.position))
        return HELD_BACK;
    *motion = moved;
    return SEATED;
}

/* After the carrier's teleport: from the carrier's feet, or else where those see the seat. */
static bool jump_to_seat(const vx_level *level, const vx_body *body, const vx_actor *carrier,
                         vx_vec3 offset, vx_motion *motion) {
    *motion = carrier->motion;
    if (body && !vx_motion_fits(level->world, &body->physique, motion)) {
        motion->position = seat_on(carrier, offset);
        const vx_pos low = vx_pos_move(carrier->motion.position, vx_v3_scale(up_of(carrier), GAP));
        const vx_vec3 way = vx_pos_delta(low, vx_motion_centre(&body->physique, motion));
        if (!vx_motion_fits(level->world, &body->physique, motion) ||
            vx_world_ray(level->world, low, way, VX_BLOCK_SOLID, NULL) != VX_RAY_CLEAR)
            return false;
    }
    return slide_to_seat(level, body, carrier, offset, motion) == SEATED;
}

/* ---- Getting on and off ---- */

static void set_carried(const vx_level *level, const vx_actor *actor, bool carried) {
    vx_body *body = vx_body_of(level, actor);
    if (body)
        body->carried = carried;
}

static vx_err check_pile(const vx_level *level, const vx_actor *actor, const vx_actor *carrier) {
    const vx_actor *below = carrier;
    const int depth = descend(level, &below, actor) + 1;
    if (below == actor)
        return vx_fail(VX_ERR_REFUSED, "actor %" PRIu64 " would be riding itself", actor->id);
    int above = 0;
    VX_EACH (entry, &level->stores[VX_RIDER].entries) {
        below = entry->owner;
        const int height = descend(level, &below, actor);
        above = below == actor ? VX_MAX(above, height) : above;
    }
    return depth + above > VX_MAX_RIDING_DEPTH
               ? vx_fail(VX_ERR_LIMIT, "at most %d riders can be on top of each other",
                         VX_MAX_RIDING_DEPTH)
               : VX_OK;
}

/* A warp, so that a client which never sees the ride takes it for no misprediction. */
static void take_seat(vx_level *level, vx_actor *actor, vx_actor *carrier, vx_vec3 offset,
                      const vx_motion *motion) {
    vx_level_warp(level, actor, motion);
    *rider_of(level, actor) =
        (vx_rider){carrier->id, offset, vx_actor_ref_of(carrier), actor->warps, carrier->warps};
    set_carried(level, actor, true);
}

static bool is_held(const vx_level *level, const vx_actor *actor) {
    const vx_controller *controller = vx_component_get(level, actor, VX_CONTROLLER);
    return controller && controller->inputs && controller->inputs->held;
}

vx_err vx_ride(vx_level *level, vx_actor *actor, vx_actor *carrier, const vx_vec3 *offset,
               bool *seated) {
    const vx_body *under = vx_body_of(level, carrier);
    const vx_vec3 seat = offset ? *offset : vx_v3(0, under ? under->physique.height : 0, 0);
    *seated = false;
    if (vx_v3_length(seat) > VX_MAX_SEAT_OFFSET)
        return vx_fail(VX_ERR_INVALID, "the offset is %s m long; use at most %d",
                       VX_NUMBER(vx_v3_length(seat)), VX_MAX_SEAT_OFFSET);
    VX_TRY(check_pile(level, actor, carrier));
    if (rider_of(level, actor) && flags_of(level, actor) & VX_COMPONENT_DETACHED)
        return vx_fail(VX_ERR_BUSY, "its component rider is being detached; try in the next step");
    vx_motion motion = actor->motion;
    if (!takes_part(actor) || !takes_part(carrier) || is_held(level, actor) ||
        is_held(level, carrier) ||
        slide_to_seat(level, vx_body_of(level, actor), carrier, seat, &motion) != SEATED)
        return VX_OK;
    if (!rider_of(level, actor))
        VX_TRY(vx_component_attach(level, actor, VX_RIDER, NULL));
    take_seat(level, actor, carrier, seat, &motion);
    vx_component_enable(level, actor, VX_RIDER, true);
    *seated = true;
    return VX_OK;
}

static void let_go(vx_level *level, vx_actor *actor, vx_rider *rider) {
    const vx_actor *carrier = vx_carrier_of(level, actor);
    if (carrier)
        actor->motion.velocity = vx_lowest_carrier(level, carrier)->motion.velocity;
    *rider = (vx_rider){0};
    set_carried(level, actor, false);
    vx_actor_changed(level, actor);
}

/* Otherwise it would fall into the carrier, and clients cannot predict the push. */
static void step_aside(vx_level *level, vx_actor *actor, const vx_actor *carrier) {
    const vx_body *body = vx_body_of(level, actor), *under = vx_body_of(level, carrier);
    if (!body || !under || under->weight == 0)
        return;
    const float clear = (body->physique.width + under->physique.width) / 2 + GAP;
    const vx_vec3 apart = vx_pos_delta(carrier->motion.position, actor->motion.position);
    const vx_vec3 forward = forward_of(carrier);
    const int first = (carrier->motion.up / 2 + 1) % 3, second = (first + 1) % 3;
    if (fabsf(apart.v[first]) >= clear || fabsf(apart.v[second]) >= clear)
        return;
    const bool faces_first = fabsf(forward.v[first]) > fabsf(forward.v[second]);
    for (int way = 0; way < 4; way++) {
        const int axis = (way < 2) == faces_first ? second : first; /* out of its path, if it can */
        vx_vec3 shift = vx_v3(0, 0, 0);
        shift.v[axis] = (way % 2 ? -clear : clear) - apart.v[axis];
        vx_motion motion = actor->motion;
        vx_physics_shove(level->world, NULL, &body->physique, shift, &motion);
        if (distance(motion.position, vx_pos_move(actor->motion.position, shift)) < GAP / 2) {
            vx_level_warp(level, actor, &motion);
            return;
        }
    }
}

void vx_dismount(vx_level *level, vx_actor *actor) {
    vx_rider *rider = rider_of(level, actor);
    const vx_actor *carrier = vx_carrier_of(level, actor);
    if (rider && rider->carrier_id)
        let_go(level, actor, rider);
    if (carrier)
        step_aside(level, actor, carrier);
}

void vx_drop_riders(vx_level *level, const vx_actor *carrier) {
    VX_EACH (entry, &level->stores[VX_RIDER].entries)
        if (vx_carrier_of(level, entry->owner) == carrier)
            let_go(level, entry->owner, rider_of(level, entry->owner));
}

/* ---- In each step ---- */

/* Whether a chunk is missing in which its carrier could be. */
static bool borders_unloaded_space(const vx_level *level, const vx_actor *actor) {
    for (int i = 0; i < 27; i++) {
        const vx_vec3 way = vx_i3_to_v3(vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1));
        const vx_ivec3 chunk =
            vx_pos_move(actor->motion.position, vx_v3_scale(way, VX_MAX_SEAT_OFFSET + SLACK)).chunk;
        if (vx_chunk_in_world(chunk) && !vx_world_chunk(level->world, chunk))
            return true;
    }
    return false;
}

/* The two are stored apart, so either may unload or return first. False if the ride is over. */
static bool awaits_carrier(vx_level *level, vx_actor *actor, const vx_rider *rider) {
    if (actor->possessed || !holds_on(level, actor, rider))
        return false;
    vx_actor *carrier = vx_level_find(level, rider->carrier_id);
    if (!carrier)
        return borders_unloaded_space(level, actor);
    if (!takes_part(carrier) || carrier->possessed || check_pile(level, actor, carrier))
        return false;
    vx_motion motion = actor->motion;
    const approach result =
        slide_to_seat(level, vx_body_of(level, actor), carrier, rider->offset, &motion);
    if (result == SEATED)
        take_seat(level, actor, carrier, rider->offset, &motion);
    return result != HELD_BACK;
}

/* False if it has fallen off. */
static bool follow(vx_level *level, vx_actor *actor, vx_rider *rider) {
    vx_actor *carrier = rider->carrier.actor;
    const vx_body *body = vx_body_of(level, actor);
    vx_motion motion = actor->motion;
    if (carrier->warps != rider->carrier_warps) {
        if (!jump_to_seat(level, body, carrier, rider->offset, &motion))
            return false;
        take_seat(level, actor, carrier, rider->offset, &motion);
    } else if (slide_to_seat(level, body, carrier, rider->offset, &motion) == HELD_BACK) {
        return false;
    }
    const bool turns = !vx_component_get(level, actor, VX_CONTROLLER) &&
                       vx_v3_length(vx_v3_sub(actor->look, carrier->look)) > 0;
    if (turns)
        actor->look = carrier->look;
    if (turns || !vx_motion_equal(&motion, &actor->motion)) {
        actor->motion = motion;
        vx_level_note_move(level, actor);
    }
    set_carried(level, actor, true); /* its body may be new */
    return true;
}

void vx_riders_follow(vx_level *level) {
    const vx_component_store *store = &level->stores[VX_RIDER];
    /* From the bottom of each pile up. Round 0 is for those without a carrier. */
    for (int round = 0, last = 0; round <= last; round++)
        for (size_t i = 0; i < store->entries.count; i++) {
            vx_actor *actor = store->entries.items[i].owner;
            vx_rider *rider = vx_component_data(store, i);
            const int depth = depth_of(level, actor);
            last = VX_MAX(last, depth);
            if (depth != round || !rider->carrier_id || actor->state == VX_ACTOR_DOOMED)
                continue;
            if (depth == 0 ? !awaits_carrier(level, actor, rider)
                           : depth > VX_MAX_RIDING_DEPTH || !follow(level, actor, rider))
                let_go(level, actor, rider);
        }
}

void vx_riders_finish(vx_level *level) {
    const vx_component_store *store = &level->stores[VX_RIDER];
    if (!store->entries.count)
        return;
    vx_riders_follow(level);
    vx_level_rebase(level);
    for (size_t i = 0; i < store->entries.count; i++)
        if (!((const vx_rider *)vx_component_data(store, i))->carrier_id)
            vx_component_detach(level, store->entries.items[i].owner, VX_RIDER);
}

/* ---- The component ---- */

static void on_attach(const vx_component *component) {
    vx_rider *rider = component->data;
    rider->carrier = (vx_actor_ref){0};
    rider->warps = component->actor->warps;
    set_carried(component->level, component->actor, rider->carrier_id != 0);
}

static void destroy(const vx_component *component) {
    set_carried(component->level, component->actor, false);
}

enum { SET_BY_RIDING = VX_SAVED | VX_REPLICATED | VX_READ_ONLY };

static const vx_property properties[] = {
    VX_PROPERTY(vx_rider, carrier_id, "carrier", ACTOR, SET_BY_RIDING,
                .help = "What it rides. An actor has this component only while it rides"),
    VX_PROPERTY(vx_rider, offset, "offset", VEC3, SET_BY_RIDING, .min = -VX_MAX_SEAT_OFFSET,
                .max = VX_MAX_SEAT_OFFSET,
                .help = "Metres from the carrier's feet to its own: right, up and forward"),
};

const vx_component_type vx_rider_type = {
    .id = {"base:rider"},
    .size = sizeof(vx_rider),
    .properties = properties,
    .property_count = VX_COUNT(properties),
    .on_attach = on_attach,
    .destroy = destroy,
};
