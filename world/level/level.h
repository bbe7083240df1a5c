/* The level owns the actors and their components. Main thread only.
 *
 * While the level is locked, which it is during a frame and inside every callback, spawns,
 * destructions and detachments are queued. So no list shifts and no pointer goes bad under a loop.
 * The last unlock finishes them. */
#pragma once

#include "core/random.h"
#include "core/resource.h"
#include "world/level/factory.h"
#include "world/level/grid.h"
#include "world/level/overlap_index.h"

enum {
    VX_MAX_SEARCH_RADIUS = 1024,
    VX_ACTOR_PAGE = 256,
    VX_COMPONENT_PAGE = 256, /* data is kept in pages, so that attaching moves nothing */
};

typedef enum vx_component_flag {
    VX_COMPONENT_BEGUN = 1 << 0,
    VX_COMPONENT_DISABLED = 1 << 1,
    VX_COMPONENT_DETACHED = 1 << 2,
} vx_component_flag;

typedef struct vx_component_entry {
    vx_actor *owner;
    uint32_t flags;
    uint32_t next_visit; /* see vx_component_is_due() */
} vx_component_entry;

/* All components of one type, without gaps. */
typedef struct vx_component_store {
    VX_ARRAY(vx_component_entry) entries;
    VX_ARRAY(uint8_t *) pages;
    VX_ARRAY(uint32_t) by_slot; /* an actor's index + 1, or 0 */
    size_t size;
    size_t unbegun;
} vx_component_store;

typedef struct vx_detachment {
    vx_actor_ref owner;
    vx_component_kind kind;
} vx_detachment;

typedef struct vx_possession {
    vx_actor_ref actor;
    struct vx_inputs *inputs;
} vx_possession;

/* Lets storage follow the actors. Either function may be NULL. */
typedef struct vx_level_watcher {
    void *user;
    void (*changed)(void *user, vx_actor *actor);  /* spawned, teleported or vx_actor_changed() */
    void (*removing)(void *user, vx_actor *actor); /* after end-play, before the destructors */
} vx_level_watcher;

/* Hears of those who enter and leave trigger volumes. The level is locked meanwhile, and one who
 * has left may be gone. */
typedef struct vx_trigger_listener {
    void *user;
    void (*crossed)(void *user, vx_actor *trigger, vx_actor_id other, bool entered);
} vx_trigger_listener;

/* Lets a host time the classes: `charge` hears whose actor is next, or NULL for nobody's. */
typedef struct vx_class_meter {
    void *user;
    void (*charge)(void *user, vx_class *next);
} vx_class_meter;

struct vx_blow;
struct vx_ray_hit;

/* Of damage that is dealt in answer to damage. See components/damage.h. */
typedef struct vx_blow_nesting {
    unsigned depth, count;
    bool reported;
} vx_blow_nesting;

struct vx_level {
    vx_world *world;
    vx_factory *factory;
    vx_resources *resources;  /* for models and sounds; NULL in a host that has none */
    struct vx_sounds *sounds; /* the engine's; see world/sound/sound.h */
    struct vx_items *items;   /* likewise; see world/items/items.h */
    /* In this frame and just before it; the engine empties it after each. */
    VX_ARRAY(struct vx_voice) started_sounds;
    vx_random random;
    uint64_t tick; /* frames since the world was made */
    size_t max_actors;
    vx_actor_list actors; /* to iterate, lock the level and skip those not VX_ACTOR_ALIVE */
    vx_component_store stores[VX_MAX_COMPONENT_TYPES];
    vx_level_watcher watcher;
    vx_class_meter meter;
    vx_trigger_listener trigger_listener;
    /* Optional: the host hears of each frame event, with the level locked. */
    void (*on_animation_event)(vx_level *level, vx_actor *actor, const char *name);
    /* Optional: asked, with the level locked, before an actor without health dies. */
    bool (*may_die)(vx_level *level, vx_actor *actor, vx_actor *attacker);
    /* Optional, likewise: it may change the blow's damage, or refuse the blow. */
    vx_err (*may_hurt)(vx_level *level, struct vx_blow *blow);
    /* Optional: plans it for a step of which the player's client can still be told. */
    void (*knock_back_player)(vx_level *level, vx_actor *actor, vx_vec3 velocity);
    /* Optional: the host hears that a projectile has met an actor, or else a block. */
    void (*on_impact)(vx_level *level, vx_actor *projectile, vx_actor *target,
                      const struct vx_ray_hit *block);
    void *host; /* for those five */

    /* The built-in components' own. */
    VX_ARRAY(vx_surroundings) surroundings; /* by index in the store of bodies */
    VX_ARRAY(vx_possession) possessed;      /* some may be gone */
    bool some_may_die;                      /* if not, every health is above 0 */
    vx_blow_nesting blow_nesting;
    vx_actor_list near_projectile; /* scratch */

    /* The rest is the level's own. */
    unsigned locks;
    size_t player_count;
    vx_map by_id;
    vx_actor_grid grids[VX_ACTOR_GRIDS];
    vx_overlaps overlaps; /* for the triggers' ticks */
    VX_ARRAY(vx_actor *) pages;
    vx_actor_list free_slots, spawning, doomed;
    VX_ARRAY(vx_detachment) detaching;
    VX_ARRAY(uint64_t) changed_at, animated_at; /* a tick for each slot */
    VX_ARRAY(vx_actor_ref) misfiled;
};

vx_level *vx_level_create(vx_world *world, vx_factory *factory, size_t max_actors);
void vx_level_destroy(vx_level *level);

/* For the loops of a frame's simulation, before each actor. `actor` may be NULL. */
static inline void vx_level_work_for(const vx_level *level, const vx_actor *actor) {
    if (level->meter.charge)
        level->meter.charge(level->meter.user, actor ? actor->type : NULL);
}

static inline void vx_level_lock(vx_level *level) {
    level->locks++;
}
void vx_level_unlock(vx_level *level);

typedef struct vx_spawn_def {
    vx_motion motion;
    vx_vec3 look;
    vx_actor_id id;                  /* for an actor that returns from storage; 0 takes a new one */
    const vx_prototypes *components; /* instead of the class's of the same kinds, or as well */
    bool transient;                  /* not persistent, whatever its class says */
    bool beyond_cap;                 /* for what must not be lost; the caller makes room again */
} vx_spawn_def;

vx_spawn_def vx_spawn_def_at(vx_pos position);

/* Every actor's slot is below this. */
static inline size_t vx_level_slots(const vx_level *level) {
    return level->pages.count * VX_ACTOR_PAGE;
}

/* Its id is 0 if the slot is free. */
static inline vx_actor *vx_level_actor_in(const vx_level *level, size_t slot) {
    return &level->pages.items[slot / VX_ACTOR_PAGE][slot % VX_ACTOR_PAGE];
}

/* How many more actors fit under the cap. Players do not count, and always fit. */
size_t vx_level_room(const vx_level *level);

/* VX_ERR_LIMIT at the cap; nothing else is touched. `spawned` may be NULL. */
vx_err vx_level_spawn(vx_level *level, const char *class_name, const vx_spawn_def *def,
                      vx_actor_ref *spawned);
/* Destroying twice does no harm. */
void vx_level_destroy_actor(vx_level *level, vx_actor *actor);

/* NULL for an id that is stale, or whose actor is not loaded. */
static inline vx_actor *vx_level_find(const vx_level *level, vx_actor_id id) {
    return vx_map_get(&level->by_id, vx_key_number(id));
}

/* Replaces the contents of `found` with the living actors whose feet are within `radius` metres.
 * It leaves out those that are hidden. */
void vx_level_search(const vx_level *level, vx_pos centre, float radius, vx_actor_list *found);

/* The grid that suits a search so far around a point. */
const vx_actor_grid *vx_level_grid(const vx_level *level, float radius);

/* Like a search, with all that are filed under one chunk. */
void vx_level_in_chunk(const vx_level *level, vx_ivec3 chunk, vx_actor_list *found);

/* Call it after changing a saved or replicated property directly, so that both follow. */
void vx_actor_changed(vx_level *level, vx_actor *actor);
/* The same for one that is only replicated. */
void vx_actor_revise(vx_level *level, vx_actor *actor);

/* False only if all of this is as it was when frame `tick` began: which actor is in the slot, and
 * its state, motion, look and revision. It reads a dense array, and no actor.
 * A change between two frames counts toward the earlier. */
static inline bool vx_level_changed_since(const vx_level *level, size_t slot, uint64_t tick) {
    return level->changed_at.items[slot] >= tick;
}

/* Call it after changing one of those directly. Threads may call it for different actors. */
static inline void vx_level_note_change(vx_level *level, const vx_actor *actor) {
    level->changed_at.items[actor->slot] = level->tick;
}

/* The same two for its animation's playback, which otherwise changes only with the revision. */
static inline bool vx_level_animated_since(const vx_level *level, size_t slot, uint64_t tick) {
    return level->animated_at.items[slot] >= tick;
}

static inline void vx_level_note_animation(vx_level *level, const vx_actor *actor) {
    level->animated_at.items[actor->slot] = level->tick;
}

static inline bool vx_actor_is_misfiled(const vx_actor *actor) {
    return vx_i4_any(vx_i4_of(actor->chunk) ^ vx_i4_of(actor->motion.position.chunk), -1);
}

/* In its place, after changing a position directly. */
void vx_level_note_move(vx_level *level, vx_actor *actor);
/* Puts the actor somewhere else at once. */
void vx_level_warp(vx_level *level, vx_actor *actor, const vx_motion *motion);
/* Files the actors whose moves were noted under the chunks that they have moved to. */
void vx_level_rebase(vx_level *level);
