#include "world/ai/spawner.h"

#include "world/light/light.h"

enum {
    GROUND_SEARCH = 32, /* m along the field */
    GROUP_SPREAD = 3,   /* m along each axis */
    TRIES_PER_COMPANION = 3,
};

/* m between the feet of a new creature and those of any other actor. */
static const float MIN_SPACING = 1.5f;

/* One try at a group for one player. */
typedef struct turn {
    vx_spawner *spawner;
    vx_level *level;
    const vx_spawner_input *input;
    vx_pos player;
    const vx_spawn_rule *rule;
    vx_physique physique;
} turn;

static bool within(vx_pos a, vx_pos b, float metres) {
    const vx_vec3 way = vx_pos_delta(a, b);
    return vx_v3_dot(way, way) <= metres * metres;
}

static bool player_within(const vx_actor_list *players, vx_pos at, float metres) {
    VX_EACH (player, players)
        if (within((*player)->motion.position, at, metres))
            return true;
    return false;
}

static void remove_those_left_behind(vx_spawner *spawner, vx_level *level,
                                     const vx_actor_list *players) {
    for (size_t n = VX_MIN(spawner->creatures.count, VX_SPAWN_CHECKS_PER_STEP); n > 0; n--) {
        const size_t index = spawner->next_checked % spawner->creatures.count;
        vx_actor *creature = vx_actor_deref(spawner->creatures.items[index]);
        if (creature && player_within(players, creature->motion.position, VX_SPAWN_KEPT)) {
            spawner->next_checked = index + 1;
            continue;
        }
        vx_array_swap_remove(&spawner->creatures, index);
        if (creature)
            vx_level_destroy_actor(level, creature);
    }
}

/* How many more creatures both caps allow: of the class of `own`, or if that is NULL, of any. */
static size_t vacancies(const turn *job, const vx_spawn_rule *own) {
    const vx_spawner_input *input = job->input;
    const size_t all = job->spawner->creatures.count;
    if (all >= input->max_in_world)
        return 0;
    size_t left = own ? VX_MIN((size_t)own->most, input->max_per_player) : input->max_per_player;
    for (size_t i = 0; i < all && left > 0; i++) {
        const vx_actor *creature = vx_actor_deref(job->spawner->creatures.items[i]);
        left -= creature && within(creature->motion.position, job->player, VX_SPAWN_KEPT) &&
                (!own || strcmp(creature->type->id.text, own->class_id.text) == 0);
    }
    return VX_MIN(left, input->max_in_world - all);
}

static int weight_here(const vx_spawner_input *input, const vx_spawn_rule *rule) {
    return vx_generator_admits(input->generator, rule->mod, &rule->terrains) ? rule->weight : 0;
}

/* NULL if none applies in this terrain. */
static const vx_spawn_rule *choose_rule(const vx_spawner_input *input, vx_random *random) {
    uint32_t total = 0;
    VX_EACH (rule, input->rules)
        total += (uint32_t)weight_here(input, rule);
    if (total == 0)
        return NULL;
    const vx_spawn_rule *chosen = input->rules->items;
    for (int draw = (int)vx_random_below(random, total); (draw -= weight_here(input, chosen)) >= 0;)
        chosen++;
    return chosen;
}

static vx_vec3 random_offset(vx_random *random, float half_side) {
    vx_vec3 offset;
    for (int axis = 0; axis < 3; axis++)
        offset.v[axis] = vx_random_between(random, -half_side, half_side);
    return offset;
}

static bool find_space(const turn *job, vx_pos near, vx_motion *motion) {
    vx_world *world = job->level->world;
    if (!vx_pos_valid(near))
        return false;
    if (job->rule->place == VX_SPAWN_IN_AIR) {
        *motion = vx_spawn_def_at(near).motion;
        return vx_motion_fits(world, &job->physique, motion);
    }
    vx_physique standing = job->physique;
    standing.floats = false;
    return !vx_physics_find_footing(world, &standing, near, GROUND_SEARCH, motion) &&
           motion->grounded;
}

/* Light comes last, as it costs the most. */
static bool suits(const turn *job, const vx_motion *motion) {
    const vx_spawner_input *input = job->input;
    const vx_spawn_rule *rule = job->rule;
    const vx_ivec3 block = vx_pos_block(vx_motion_centre(&job->physique, motion));
    if (!within(job->player, motion->position, VX_SPAWN_REACH) ||
        player_within(input->players, motion->position, VX_SPAWN_CLEARANCE) ||
        !vx_spawn_rule_allows_biome(rule, input->biome_at(input->host, block)))
        return false;
    vx_level_search(job->level, motion->position, MIN_SPACING, &job->spawner->nearby);
    if (job->spawner->nearby.count)
        return false;
    if (rule->light.min == 0 && rule->light.max == VX_MAX_LIGHT)
        return true;
    if (!vx_light_is_known(job->level->world, block))
        return false;
    const int light = vx_light_at(job->level->world, block);
    return light >= rule->light.min && light <= rule->light.max;
}

/* Moves `near` to where the creature is. */
static bool try_spawn(const turn *job, vx_pos *near) {
    vx_spawn_def def = vx_spawn_def_at(*near);
    if (!find_space(job, *near, &def.motion) || !suits(job, &def.motion))
        return false;
    vx_vec3 facing = random_offset(&job->level->random, 1);
    facing.v[def.motion.up / 2] = 0;
    if (vx_v3_length(facing) > 0)
        def.look = vx_v3_unit(facing);
    def.transient = true;
    vx_actor_ref creature;
    if (vx_level_spawn(job->level, job->rule->class_id.text, &def, &creature))
        return false;
    vx_array_push(&job->spawner->creatures, creature);
    *near = def.motion.position;
    return true;
}

static bool any_has_own_cap(const vx_spawn_rules *rules) {
    VX_EACH (rule, rules)
        if (rule->most)
            return true;
    return false;
}

static void take_turn(turn *job) {
    vx_random *random = &job->level->random;
    size_t room = vacancies(job, NULL);
    if (room == 0 && !any_has_own_cap(job->input->rules))
        return;
    job->rule = choose_rule(job->input, random);
    if (!job->rule)
        return;
    if (job->rule->most)
        room = vacancies(job, job->rule);
    if (room == 0 || vx_spawn_rule_physique(job->rule, job->level->factory, &job->physique))
        return;
    const float distance = vx_random_between(random, VX_SPAWN_CLEARANCE, VX_SPAWN_REACH);
    vx_pos first =
        vx_pos_move(job->player, vx_v3_scale(vx_v3_unit(random_offset(random, 1)), distance));
    if (!try_spawn(job, &first))
        return;
    const vx_spawn_range group = job->rule->group;
    const size_t size =
        (size_t)group.min + vx_random_below(random, (uint32_t)(group.max - group.min + 1));
    size_t wanted = VX_MIN(size, room) - 1;
    for (size_t tries = wanted * TRIES_PER_COMPANION; tries > 0 && wanted > 0; tries--) {
        vx_pos near = vx_pos_move(first, random_offset(random, GROUP_SPREAD));
        wanted -= try_spawn(job, &near);
    }
}

void vx_spawner_step(vx_spawner *spawner, vx_level *level, const vx_spawner_input *input) {
    const vx_actor_list *players = input->players;
    remove_those_left_behind(spawner, level, players);
    const size_t whose = level->tick % VX_MAX(players->count, VX_SPAWN_ROUND_STEPS);
    if (whose < players->count && input->rules->count)
        take_turn(&(turn){spawner, level, input, .player = players->items[whose]->motion.position});
}

void vx_spawner_free(vx_spawner *spawner) {
    vx_array_free(&spawner->creatures);
    vx_array_free(&spawner->nearby);
}
