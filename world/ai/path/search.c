#include "world/ai/path/search.h"

#include "world/blocks/ray.h"

/* Above 1 a path may be longer than the shortest, but far fewer places are looked at. */
#define GREED 2.0f
#define LAST_MOVE 0.5f /* m */
#define MARGIN 0.05f   /* m; a follower does not stop exactly on its last waypoint */

/* Metres that each kind of move counts beyond its length. */
static const float penalties[] = {[VX_MOVE_TRIED] = 0.5f, [VX_MOVE_JUMP] = 2};

typedef struct place {
    vx_move move; /* by which it is reached */
    vx_ivec3 name;
    float cost;
    uint16_t parent;
    bool closed;
} place;

typedef struct candidate {
    float rank;
    uint16_t place;
} candidate;

struct vx_search {
    vx_mover mover;
    vx_goal goal;
    size_t capacity, limit, count, waiting;
    place *places;
    uint16_t *table; /* twice the capacity: a place's number + 1, or 0 */
    candidate *heap; /* likewise, since a place that gets cheaper is added again */
    uint16_t nearest;
    float nearest_metres;
};

static float metres_to(const vx_goal *goal, const vx_motion *motion) {
    return vx_v3_length(vx_pos_delta(motion->position, goal->feet));
}

bool vx_goal_is_met(const vx_world *world, const vx_goal *goal, const vx_physique *physique,
                    const vx_motion *motion) {
    if (metres_to(goal, motion) > goal->within)
        return false;
    const vx_pos centre = vx_motion_centre(physique, motion);
    return !goal->needs_sight || vx_world_ray(world, centre, vx_pos_delta(centre, goal->centre),
                                              VX_BLOCK_SOLID, NULL) == VX_RAY_CLEAR;
}

vx_search *vx_search_create(size_t places) {
    vx_search *search = VX_NEW(vx_search);
    search->capacity = places;
    search->places = vx_alloc(places, sizeof *search->places);
    search->table = vx_alloc(2 * places, sizeof *search->table);
    search->heap = vx_alloc(2 * places, sizeof *search->heap);
    return search;
}

void vx_search_destroy(vx_search *search) {
    if (!search)
        return;
    free(search->places);
    free(search->table);
    free(search->heap);
    free(search);
}

static void push(vx_search *search, candidate added) {
    size_t at = search->waiting++;
    for (; at && added.rank < search->heap[(at - 1) / 2].rank; at = (at - 1) / 2)
        search->heap[at] = search->heap[(at - 1) / 2];
    search->heap[at] = added;
}

static uint16_t pop(vx_search *search) {
    candidate *heap = search->heap;
    const candidate first = heap[0], last = heap[--search->waiting];
    size_t at = 0;
    for (size_t child = 1; child < search->waiting; at = child, child = 2 * at + 1) {
        child += child + 1 < search->waiting && heap[child + 1].rank < heap[child].rank;
        if (last.rank <= heap[child].rank)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first.place;
}

/* The entry of that place, or the free one where it belongs. */
static uint16_t *entry_for(const vx_search *search, vx_ivec3 name, uint8_t up) {
    const size_t size = 2 * search->capacity;
    for (size_t at = vx_map_home(&(vx_map){.capacity = size}, vx_key_ivec3(name));;
         at = (at + 1) % size) {
        uint16_t *entry = &search->table[at];
        if (!*entry || (vx_i3_equal(search->places[*entry - 1].name, name) &&
                        search->places[*entry - 1].move.end.up == up))
            return entry;
    }
}

static void offer(vx_search *search, const vx_move *move, uint16_t parent, float cost) {
    const vx_ivec3 name = vx_place_of(&search->mover.physique, &move->end);
    uint16_t *entry = entry_for(search, name, move->end.up);
    if (!*entry)
        *entry = (uint16_t)++search->count;
    else if (search->places[*entry - 1].closed || search->places[*entry - 1].cost <= cost)
        return;
    search->places[*entry - 1] = (place){*move, name, cost, .parent = parent};
    push(search,
         (candidate){cost + GREED * metres_to(&search->goal, &move->end), (uint16_t)(*entry - 1)});
}

void vx_search_begin(vx_search *search, const vx_mover *mover, const vx_motion *from,
                     const vx_goal *goal, size_t places) {
    search->mover = *mover;
    search->limit = VX_MIN(places, search->capacity);
    search->goal = *goal;
    search->goal.within -= MARGIN;
    search->count = search->waiting = search->nearest = 0;
    search->nearest_metres = INFINITY;
    memset(search->table, 0, 2 * search->capacity * sizeof *search->table);
    vx_move start = {.end = *from};
    vx_move_onto_lattice(&search->mover, &start.end);
    offer(search, &start, 0, 0);
}

/* A goal on a ledge may be out of reach of every point of the lattice. */
static bool takes_last_move(vx_search *search, uint16_t from) {
    const vx_motion *start = &search->places[from].move.end;
    const vx_vec3 way = vx_pos_delta(start->position, search->goal.feet);
    vx_move move;
    if (vx_v3_length(way) > search->goal.within + LAST_MOVE ||
        !vx_move_by(&search->mover, start, vx_v3_scale(vx_v3_unit(way), LAST_MOVE), &move) ||
        !vx_goal_is_met(search->mover.world, &search->goal, &search->mover.physique, &move.end))
        return false;
    search->nearest = (uint16_t)search->count++;
    search->nearest_metres = metres_to(&search->goal, &move.end);
    search->places[search->nearest] = (place){move, .parent = from};
    return true;
}

static vx_search_state expand_next(vx_search *search) {
    if (!search->waiting)
        return VX_SEARCH_NO_WAY;
    const uint16_t number = pop(search);
    place *here = &search->places[number];
    search->mover.work--;
    if (here->closed)
        return VX_SEARCH_GOES_ON;
    here->closed = true;
    const vx_motion *from = &here->move.end;
    const bool met =
        vx_goal_is_met(search->mover.world, &search->goal, &search->mover.physique, from);
    if (met || metres_to(&search->goal, from) < search->nearest_metres) {
        search->nearest = number;
        search->nearest_metres = metres_to(&search->goal, from);
    }
    if (met)
        return VX_SEARCH_FOUND;
    if (search->count + VX_MOVES_FROM_A_PLACE > search->limit ||
        search->waiting + VX_MOVES_FROM_A_PLACE > 2 * search->capacity)
        return VX_SEARCH_FULL;
    if (takes_last_move(search, number))
        return VX_SEARCH_FOUND;
    vx_move moves[VX_MOVES_FROM_A_PLACE];
    const size_t count = vx_moves_from(&search->mover, from, moves);
    for (const vx_move *move = moves; move < moves + count; move++)
        offer(search, move, number,
              here->cost + vx_v3_length(vx_pos_delta(from->position, move->end.position)) +
                  penalties[move->kind]);
    return VX_SEARCH_GOES_ON;
}

vx_search_state vx_search_continue(vx_search *search, int32_t *work) {
    vx_search_state state = VX_SEARCH_GOES_ON;
    search->mover.near.known = false;
    search->mover.work = *work;
    while (state == VX_SEARCH_GOES_ON && search->mover.work > 0)
        state = expand_next(search);
    *work = search->mover.work;
    return state;
}

/* Whether `next` only prolongs the path's last leg. */
static bool prolongs(const vx_path *path, const vx_waypoint *next) {
    if (path->count < 2 || next->kind != VX_MOVE_STRAIGHT)
        return false;
    const vx_waypoint *last = &path->waypoints[path->count - 1];
    return last->kind == VX_MOVE_STRAIGHT &&
           vx_v3_dot(vx_v3_unit(vx_v3_sub(last->end, last[-1].end)),
                     vx_v3_unit(vx_v3_sub(next->end, last->end))) > 0.9999f;
}

float vx_search_path(vx_search *search, vx_path *path) {
    uint16_t *backward = search->table; /* which is of no more use */
    size_t length = 0;
    for (uint16_t number = search->nearest; number; number = search->places[number].parent)
        backward[length++] = number;
    backward[length++] = 0;
    path->start = search->places[0].move.end.position;
    path->count = 0;
    while (length) {
        const vx_move *move = &search->places[backward[--length]].move;
        const vx_vec3 end = vx_pos_delta(path->start, move->end.position);
        const vx_waypoint next = {end, vx_v3_add(end, move->aim), move->end.up,
                                  (uint8_t)move->kind};
        path->count -= prolongs(path, &next);
        if (path->count == VX_PATH_WAYPOINTS)
            break;
        path->waypoints[path->count++] = next;
    }
    return search->nearest_metres;
}
