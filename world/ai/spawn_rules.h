/* Which creatures appear where: each mod's spawns.json. Main thread only. */
#pragma once

#include "world/level/level.h"
#include "world/terrain/generator.h"

enum {
    VX_MAX_SPAWN_RULES = 1024,
    VX_MAX_SPAWN_BIOMES = 64, /* in one rule */
    VX_MAX_SPAWN_WEIGHT = 10000,
    VX_MAX_SPAWN_GROUP = 8,
    VX_MAX_SPAWN_MOST = 1000,
};

typedef enum vx_spawn_place { VX_SPAWN_ON_GROUND, VX_SPAWN_IN_AIR } vx_spawn_place;

/* Both ends belong to it. */
typedef struct vx_spawn_range {
    int min, max;
} vx_spawn_range;

typedef struct vx_spawn_rule {
    char mod[VX_NAMESPACE_SIZE]; /* whose file has it */
    vx_id class_id;
    VX_ARRAY(vx_id) biomes; /* none stands for all */
    vx_terrain_list terrains;
    vx_spawn_range light, group;
    vx_spawn_place place;
    int weight;
    int most; /* of its class near a player, whatever else is there; 0 shares the common cap */
} vx_spawn_rule;

typedef VX_ARRAY(vx_spawn_rule) vx_spawn_rules;

/* Appends the rules of game/MOD/spawns.json, if there is one, or none of them after a failure.
 * Biomes must be in `generator`, and classes in `factory`, except those of the mods in `trusted`,
 * which is NULL or ended by NULL. */
vx_err vx_spawn_rules_load(vx_spawn_rules *rules, const vx_vfs *vfs, const char *mod,
                           const vx_factory *factory, const vx_generator *generator,
                           const char *const *trusted);
/* Drops the mod's rules, and moves all of `fresh` to the end. */
void vx_spawn_rules_replace(vx_spawn_rules *rules, const char *mod, vx_spawn_rules *fresh);
void vx_spawn_rules_free(vx_spawn_rules *rules);

/* The body of the rule's class. It fails while the class is removed. */
vx_err vx_spawn_rule_physique(const vx_spawn_rule *rule, const vx_factory *factory,
                              vx_physique *physique);
/* `biome` may be NULL. */
bool vx_spawn_rule_allows_biome(const vx_spawn_rule *rule, const vx_id *biome);
