/* The texts that mods put above actors. They are not saved. */
#pragma once

#include "server/assets/phrase.h"
#include "server/game/game.h"

enum { VX_MAX_TAGGED_ACTORS = 8192 };

typedef struct vx_tag_style {
    char mod[VX_NAMESPACE_SIZE]; /* that set it */
    uint32_t colour;
    uint8_t range;
    vx_writer phrase;
} vx_tag_style;

/* What a search reads, kept small. */
typedef struct vx_name_tag {
    vx_actor_ref actor;
    uint32_t world; /* its number */
    vx_ivec3 block; /* where it was a few steps ago at most */
    bool shown;     /* the actor is there, and is not hidden */
    uint64_t revision;
    vx_tag_style *style;
} vx_name_tag;

/* All zeroes at the start. */
typedef struct vx_name_tags {
    VX_ARRAY(vx_name_tag) all; /* by world, and then by the actor's id */
    uint64_t revision;         /* 0 until there has been one */
} vx_name_tags;

/* It copies the style. */
vx_err vx_name_tag_set(vx_name_tags *tags, vx_actor *actor, const vx_tag_style *style);
void vx_name_tag_remove(vx_name_tags *tags, const vx_actor *actor);
/* Gives a player's new actor the tag that they had in `from`, if any. */
void vx_name_tag_carry(vx_name_tags *tags, const vx_game *from, vx_actor *actor);
/* The place of the first tag that is in that world or a later one. */
size_t vx_name_tags_first_in(const vx_name_tags *tags, uint32_t world);
void vx_name_tags_remove_mod(vx_name_tags *tags, const char *mod);
/* Follows the actors, and drops the tags of those that are gone. */
void vx_name_tags_refresh(vx_name_tags *tags);
void vx_name_tags_free(vx_name_tags *tags);
