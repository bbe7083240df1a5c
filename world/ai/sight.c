#include "world/ai/sight.h"

#include "world/blocks/ray.h"
#include "world/components/body.h"

enum { CELL_BITS = 6 }; /* 64 m */

typedef struct search {
    const vx_actor *creature;
    const vx_creature_traits *traits;
    float range_squared, nearest_squared;
    vx_actor *nearest, *any;
    uint32_t luck, best_draw;
    bool anyone_near;
} search;

static vx_ivec3 cell_of(const vx_actor *actor, int32_t shift) {
    vx_ivec3 block = vx_i3_add(vx_pos_block(actor->motion.position), vx_i3(shift, shift, shift));
    return vx_i3_shift_down(block, CELL_BITS);
}

void vx_player_grid_build(vx_player_grid *player_grid) {
    vx_cell_table_reset(&player_grid->cells, player_grid->players.count);
    for (uint32_t i = 0; i < player_grid->players.count; i++)
        vx_cell_table_add(&player_grid->cells, cell_of(player_grid->players.items[i], 0), i);
}

void vx_player_grid_free(vx_player_grid *player_grid) {
    vx_array_free(&player_grid->players);
    vx_cell_table_free(&player_grid->cells);
}

/* The field of view is a wedge around the up side, so nobody hides straight overhead. */
static bool faces(const vx_actor *creature, const vx_creature_traits *traits, vx_vec3 offset) {
    vx_vec3 look = creature->look;
    offset.v[creature->motion.up / 2] = look.v[creature->motion.up / 2] = 0;
    float lengths = sqrtf(vx_v3_dot(offset, offset) * vx_v3_dot(look, look));
    return vx_v3_dot(offset, look) >= traits->view_cosine * lengths;
}

static vx_pos eye_of(const vx_level *level, const vx_actor *actor) {
    const vx_body *body = vx_body_of(level, actor);
    return body ? vx_motion_eye(&body->physique, &actor->motion) : actor->motion.position;
}

static bool nothing_between(const vx_level *level, const vx_actor *a, const vx_actor *b) {
    vx_pos eye = eye_of(level, a);
    return vx_world_ray(level->world, eye, vx_pos_delta(eye, eye_of(level, b)), VX_BLOCK_OPAQUE,
                        NULL) == VX_RAY_CLEAR;
}

bool vx_creature_can_track(const vx_level *level, const vx_actor *creature,
                           const vx_creature_traits *traits, const vx_actor *other) {
    vx_vec3 offset = vx_pos_delta(creature->motion.position, other->motion.position);
    return vx_v3_length(offset) < traits->sight && nothing_between(level, creature, other);
}

static void consider(search *s, vx_actor *player) {
    vx_vec3 offset = vx_pos_delta(s->creature->motion.position, player->motion.position);
    float squared = vx_v3_dot(offset, offset);
    if (squared >= s->range_squared)
        return;
    s->anyone_near = true;
    uint32_t draw = (uint32_t)vx_mix64(player->id + s->luck);
    bool nearer = squared < s->nearest_squared, drawn = draw >= s->best_draw;
    if (!(nearer || drawn) || !faces(s->creature, s->traits, offset))
        return;
    if (nearer) {
        s->nearest = player;
        s->nearest_squared = squared;
    }
    if (drawn) {
        s->any = player;
        s->best_draw = draw;
    }
}

static void search_cell(search *s, const vx_player_grid *player_grid, vx_ivec3 cell) {
    const vx_cell_link *links = player_grid->cells.links.items;
    for (uint32_t link = vx_cell_table_find(&player_grid->cells, cell); link;
         link = links[link].next)
        consider(s, player_grid->players.items[links[link].item]);
}

static void search_around(search *s, const vx_player_grid *player_grid, float range) {
    int32_t reach = (int32_t)ceilf(range);
    vx_ivec3 first = cell_of(s->creature, -reach), last = cell_of(s->creature, reach);
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++)
                search_cell(s, player_grid, vx_i3(x, y, z));
}

vx_actor *vx_player_grid_search(vx_level *level, const vx_player_grid *player_grid,
                                const vx_actor *creature, const vx_creature_traits *traits,
                                float range, bool *anyone_near) {
    *anyone_near = false;
    if (player_grid->players.count == 0)
        return NULL;
    search s = {.creature = creature,
                .traits = traits,
                .range_squared = range * range,
                .nearest_squared = INFINITY,
                .luck = (uint32_t)vx_random_next(&level->random)};
    search_around(&s, player_grid, range);
    *anyone_near = s.anyone_near;
    if (!s.nearest || nothing_between(level, creature, s.nearest))
        return s.nearest;
    return s.any != s.nearest && nothing_between(level, creature, s.any) ? s.any : NULL;
}

bool vx_player_grid_anyone_within(const vx_player_grid *player_grid, const vx_actor *creature,
                                  float range) {
    search s = {
        .creature = creature, .traits = &(vx_creature_traits){0}, .range_squared = range * range};
    if (player_grid->players.count)
        search_around(&s, player_grid, range);
    return s.anyone_near;
}
