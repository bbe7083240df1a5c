/* Stacks that lie in the world: the component base:item, and the class of the same name. Its actors
 * have no body, so they are in nobody's way and cost the bodies' step nothing. */
#pragma once

#include "world/items/items.h"
#include "world/level/builtin.h"
#include "world/level/component.h"

#define VX_ITEM_CLASS "base:item"

enum { VX_MAX_DROPPED_MINUTES = 525600 };

typedef struct vx_dropped {
    uint8_t still_steps;
    bool may_merge;      /* it has not looked for its kind since it last moved */
    uint32_t lain_steps; /* beyond `minutes`; they are not saved, so it is written once a minute */
    uint64_t visited_at; /* a tick */
    vx_actor_id barred;  /* a player who cannot pick it up before the tick below */
    uint64_t barred_until;
    int32_t count, wear, minutes;
    vx_id item;
    char data[VX_MAX_STACK_DATA + 1];
} vx_dropped;

extern const vx_component_type vx_dropped_type;

vx_err vx_dropped_add_class(vx_factory *factory);

/* Spawns a copy of the stack, also beyond the level's cap. */
vx_err vx_dropped_spawn(vx_level *level, const vx_motion *motion, const vx_stack *stack,
                        vx_actor_ref *spawned);

/* NULL unless the actor is alive and has the component enabled, and is no player. */
vx_dropped *vx_dropped_of(const vx_level *level, const vx_actor *actor);
/* It borrows the data. It is empty while no loaded mod defines the item. */
vx_stack vx_dropped_stack(const vx_level *level, vx_dropped *dropped);
/* Taking the last destroys the actor. */
void vx_dropped_take(vx_level *level, vx_actor *actor, uint32_t count);
/* Whether no solid block is between the point and the stack. */
bool vx_dropped_in_sight(const vx_level *level, const vx_actor *actor, vx_pos from);

/* In each game tick: those of the class fall, merge, and vanish after `lifetime` minutes. With 0
 * they do not age. */
void vx_dropped_step(vx_level *level, int32_t lifetime, vx_actor_list *scratch);
/* Once the step's blocks have changed: those at rest beside a change go on. */
void vx_dropped_wake(vx_level *level, vx_actor_list *scratch);
