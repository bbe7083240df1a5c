/* A chunk whose palette has a concealed type has a form that differs, with one exception: after a
 * change of the rules, or if it was loaded outside every view, it has none until it is next asked
 * for, and meanwhile counts as sent to nobody. */
#include "world/conceal/concealment.h"

static vx_side opposite(vx_side side) {
    return side ^ 1;
}

static vx_chunk *chunk_beside(const vx_concealment *concealment, vx_ivec3 chunk, vx_side side) {
    return vx_world_chunk(concealment->world, vx_i3_add(chunk, vx_side_normal(side)));
}

static bool differs(const vx_chunk *chunk) {
    return chunk && chunk->form && chunk->form->differs;
}

/* Whether what clients get is the encoding that the chunk's own voxels are a patch over. */
static bool is_patched(const vx_chunk *chunk) {
    return vx_voxels_are_patch(&chunk->voxels) && differs(chunk) && !chunk->form->voxels;
}

/* For a form that differs. */
static vx_voxels *form_voxels(const vx_concealment *concealment, vx_chunk *chunk) {
    if (!chunk->form->voxels)
        vx_chunk_form_fill(chunk->form, concealment->rules, &chunk->voxels);
    return chunk->form->voxels;
}

static bool is_in_face(vx_ivec3 at, vx_side side) {
    return (at.v[side / 2] & (VX_CHUNK_SIDE - 1)) == (side % 2 ? 0 : VX_CHUNK_SIDE - 1);
}

/* The squares of the face that may have a block which does not cover. */
static vx_face_mask open_squares(const vx_conceal_rules *rules, const vx_chunk *chunk,
                                 vx_side side) {
    if (chunk->form)
        return chunk->form->open[side];
    return chunk->voxels.bits == 0 && vx_covers(rules, chunk->voxels.uniform) ? 0 : UINT16_MAX;
}

/* ---- New rules ---- */

static void outdate(vx_concealment *concealment, vx_map *listed, vx_ivec3 pos) {
    vx_chunk *chunk = vx_world_chunk(concealment->world, pos);
    if (!chunk || vx_map_put(listed, vx_key_ivec3(pos), chunk))
        return;
    vx_chunk_form_destroy(chunk->form);
    chunk->form = NULL;
    vx_array_push(&concealment->outdated, pos);
}

/* Whether or not they have a concealed type, or the choice of chunks would show which have. */
static void outdate_around(vx_concealment *concealment, vx_map *listed, vx_ivec3 pos) {
    outdate(concealment, listed, pos);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        outdate(concealment, listed, vx_i3_add(pos, vx_side_normal(side)));
}

static void outdate_types(vx_concealment *concealment, const bool *changed) {
    const vx_world *world = concealment->world;
    vx_map listed = {0};
    VX_EACH_CHUNK (chunk, &world->chunks)
        if (vx_voxels_may_hold(&chunk->voxels, changed))
            outdate_around(concealment, &listed, chunk->pos);
    VX_EACH (change, &world->changes)
        if (changed[vx_block_type_number(change->before)])
            outdate_around(concealment, &listed, vx_chunk_of_block(change->at));
    vx_map_free(&listed);
    concealment->unloaded_outdated = true;
}

static void take_rules(vx_concealment *concealment) {
    const vx_block_types *types = concealment->world->types;
    vx_conceal_rules *old = concealment->rules,
                     *rules = vx_conceal_rules_create(types, *concealment->enabled);
    concealment->rules = rules;
    concealment->rules_revision = types->revision;
    concealment->rules_enabled = *concealment->enabled;
    bool *changed = vx_alloc(rules->type_count, sizeof *changed), any = false;
    for (size_t i = 0; old && i < old->type_count; i++) {
        changed[i] = old->stand_ins[i] != rules->stand_ins[i] || old->covers[i] != rules->covers[i];
        any |= changed[i];
    }
    if (any)
        outdate_types(concealment, changed);
    free(changed);
    vx_conceal_rules_release(old);
}

/* Every way in begins with this. */
static inline const vx_conceal_rules *follow_rules(vx_concealment *concealment) {
    if (concealment->rules_revision != concealment->world->types->revision ||
        concealment->rules_enabled != *concealment->enabled)
        take_rules(concealment);
    return concealment->rules;
}

vx_conceal_rules *vx_concealment_rules(vx_concealment *concealment) {
    return follow_rules(concealment)->any ? concealment->rules : NULL;
}

/* ---- Single blocks ---- */

static bool is_open(const vx_concealment *concealment, vx_ivec3 at, vx_side side) {
    const vx_ivec3 beside = vx_i3_add(at, vx_side_normal(side));
    const vx_chunk *chunk = vx_world_chunk(concealment->world, vx_chunk_of_block(beside));
    if (!chunk ||
        (is_in_face(at, side) &&
         !(open_squares(concealment->rules, chunk, opposite(side)) & vx_face_bit(side, at))))
        return false;
    return !vx_covers(concealment->rules, vx_voxels_get(&chunk->voxels, vx_block_index(beside)));
}

vx_block vx_shown_block(vx_concealment *concealment, vx_ivec3 at, vx_block block) {
    if (!vx_is_concealed(follow_rules(concealment), block))
        return block;
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        if (is_open(concealment, at, side))
            return block;
    return vx_stand_in(concealment->rules, block);
}

/* For a form that differs. False if it had that block already. */
static bool put_in_form(const vx_concealment *concealment, vx_chunk *chunk, vx_ivec3 at,
                        vx_block shown) {
    vx_voxels *voxels = form_voxels(concealment, chunk);
    const unsigned index = vx_block_index(at);
    if (vx_voxels_get(voxels, index) == shown)
        return false;
    vx_voxels_set(voxels, index, shown);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        chunk->form->revealed |= is_in_face(at, side) && vx_is_concealed(concealment->rules, shown);
    return true;
}

/* For a block whose neighbour has changed, in a chunk whose form differs. */
static void review_block(vx_concealment *concealment, vx_chunk *chunk, vx_ivec3 at, bool tell) {
    const vx_block block = vx_voxels_get(&chunk->voxels, vx_block_index(at));
    if (!vx_is_concealed(concealment->rules, block))
        return;
    const vx_block shown = vx_shown_block(concealment, at, block);
    if (put_in_form(concealment, chunk, at, shown) && tell)
        vx_array_push(&concealment->changes,
                      (vx_shown_change){at, shown, (uint32_t)concealment->world->changes.count});
}

/* ---- Faces ---- */

static void review_square(vx_concealment *concealment, vx_chunk *chunk, vx_side side, int square,
                          bool tell) {
    const int axis = (int)side / 2, u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
    for (int i = 0; i < 16; i++) {
        vx_ivec3 at = vx_block_at_index(chunk->pos, 0);
        at.v[axis] += side % 2 ? 0 : VX_CHUNK_SIDE - 1;
        at.v[u] += square % 4 * 4 + i % 4;
        at.v[v] += square / 4 * 4 + i / 4;
        review_block(concealment, chunk, at, tell);
    }
}

/* A patch lists the hidden blocks, so its chunk is decoded only if one of them is exposed. */
static void review_patch(vx_concealment *concealment, vx_chunk *chunk, vx_side side, bool tell) {
    uint16_t hidden[VX_CHUNK_VOLUME];
    const size_t count = vx_voxels_differing(&chunk->voxels, hidden);
    for (size_t i = 0; i < count; i++) {
        const vx_ivec3 at = vx_block_at_index(chunk->pos, hidden[i]);
        if (is_in_face(at, side) && is_open(concealment, at, side))
            review_block(concealment, chunk, at, tell);
    }
}

/* Chunks that had to be decoded for this are not likely to be read again. */
static void review_face(vx_concealment *concealment, vx_chunk *chunk, vx_side side,
                        vx_face_mask squares, bool tell) {
    vx_chunk *other = chunk_beside(concealment, chunk->pos, side);
    vx_voxels *shrunk[] = {chunk->voxels.expanded ? NULL : &chunk->voxels,
                           !other || other->voxels.expanded ? NULL : &other->voxels};
    if (is_patched(chunk))
        review_patch(concealment, chunk, side, tell);
    else
        for (unsigned rest = squares; rest; rest &= rest - 1)
            review_square(concealment, chunk, side, __builtin_ctz(rest), tell);
    for (size_t i = 0; i < VX_COUNT(shrunk); i++)
        if (shrunk[i])
            vx_voxels_shrink(shrunk[i]);
    if (chunk->form->voxels)
        vx_voxels_shrink(chunk->form->voxels);
}

/* Where blocks of `chunk` may be exposed by those of `other`, which lies on that side of it. */
static vx_face_mask squares_at_stake(const vx_concealment *concealment, const vx_chunk *chunk,
                                     vx_side side, const vx_chunk *other) {
    if (!other || !differs(chunk))
        return 0;
    return chunk->form->concealed[side] & open_squares(concealment->rules, other, opposite(side));
}

static void plan_review(vx_concealment *concealment, const vx_chunk *chunk, vx_side side,
                        const vx_chunk *other) {
    const vx_face_mask squares = squares_at_stake(concealment, chunk, side, other);
    if (squares)
        vx_array_push(&concealment->reviews, (vx_face_review){chunk->pos, side, squares});
}

/* ---- Whole chunks ---- */

static bool lacks_form(const vx_conceal_rules *rules, const vx_chunk *chunk) {
    return !chunk->form && rules->any && vx_voxels_may_hold(&chunk->voxels, rules->concealed);
}

static void make_form(const vx_concealment *concealment, vx_chunk *chunk) {
    const bool shrunk = !chunk->voxels.expanded;
    vx_chunk_form_destroy(chunk->form);
    chunk->form = vx_chunk_form_create(concealment->rules, &chunk->voxels);
    if (shrunk)
        vx_voxels_shrink(&chunk->voxels);
}

/* For a chunk of which no client has a concealed type, so nobody need be told. */
static void make_whole_form(vx_concealment *concealment, vx_chunk *chunk) {
    make_form(concealment, chunk);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const vx_face_mask squares =
            squares_at_stake(concealment, chunk, side, chunk_beside(concealment, chunk->pos, side));
        if (squares)
            review_face(concealment, chunk, side, squares, false);
    }
}

/* Clients may still have the chunk from before it was unloaded. They are told of its faces, or, if
 * it may go without a form, get it again. What it holds must have no part in that choice. */
void vx_concealment_add_chunk(vx_concealment *concealment, vx_chunk *chunk, vx_chunk_form *form,
                              bool in_view) {
    const bool any = follow_rules(concealment)->any;
    chunk->form = form;
    if (concealment->unloaded_outdated || (any && !in_view))
        vx_array_push(&concealment->outdated, chunk->pos);
    if (any && in_view && !form)
        make_form(concealment, chunk);
    for (vx_side side = 0; any && side < VX_SIDE_COUNT; side++) {
        const vx_chunk *other = chunk_beside(concealment, chunk->pos, side);
        plan_review(concealment, chunk, side, other);
        plan_review(concealment, other, opposite(side), chunk);
    }
}

void vx_concealment_remove_chunk(vx_concealment *concealment, vx_chunk *chunk) {
    const bool any = follow_rules(concealment)->any;
    for (vx_side side = 0; any && side < VX_SIDE_COUNT; side++) {
        const vx_chunk *other = chunk_beside(concealment, chunk->pos, side);
        if (differs(other) && other->form->revealed)
            plan_review(concealment, other, opposite(side), chunk);
    }
    /* Its next form will know nothing of what this one has shown. */
    if (chunk->form && chunk->form->revealed)
        vx_array_push(&concealment->outdated, chunk->pos);
    vx_chunk_form_destroy(chunk->form);
    chunk->form = NULL;
}

bool vx_shown_may_be_uniform(vx_concealment *concealment, const vx_chunk *chunk, vx_block block) {
    const vx_conceal_rules *rules = follow_rules(concealment);
    const vx_voxels *own = &chunk->voxels;
    if (!lacks_form(rules, chunk)) {
        const vx_voxels *shown = differs(chunk) ? chunk->form->voxels : own;
        return shown && shown->bits == 0;
    }
    for (size_t i = 0; own->bits && i < own->palette_count; i++)
        if (own->palette[i] != block && !vx_is_concealed(rules, own->palette[i]))
            return false;
    return true;
}

bool vx_shown_is_ready(vx_concealment *concealment, const vx_chunk *chunk) {
    if (lacks_form(follow_rules(concealment), chunk))
        return false;
    const vx_voxels *shown = differs(chunk) ? chunk->form->voxels : &chunk->voxels;
    return shown ? shown->bits == 0 || vx_voxels_are_encoded(shown) : is_patched(chunk);
}

/* NULL for a chunk that is patched. */
static vx_voxels *shown_voxels(vx_concealment *concealment, vx_chunk *chunk) {
    if (lacks_form(follow_rules(concealment), chunk))
        make_whole_form(concealment, chunk);
    if (!differs(chunk))
        return &chunk->voxels;
    return is_patched(chunk) ? NULL : form_voxels(concealment, chunk);
}

bool vx_shown_is_uniform(vx_concealment *concealment, vx_chunk *chunk, vx_block *block) {
    const vx_voxels *shown = shown_voxels(concealment, chunk);
    if (!shown || shown->bits)
        return false;
    *block = shown->uniform;
    return true;
}

vx_bytes vx_shown_encoded(vx_concealment *concealment, vx_chunk *chunk) {
    vx_voxels *shown = shown_voxels(concealment, chunk);
    if (!shown)
        return vx_voxels_similar_encoded(&chunk->voxels);
    const vx_bytes encoded = vx_voxels_encoded(shown);
    if (differs(chunk))
        vx_voxels_shrink(shown);
    return encoded;
}

/* ---- Edits ---- */

/* For a form without voxels, which the chunk's own no longer stand for. */
static void fill_as_before(const vx_concealment *concealment, vx_chunk *chunk,
                           const vx_block_change *change) {
    vx_voxels before = vx_voxels_copy(&chunk->voxels);
    vx_voxels_set(&before, vx_block_index(change->at), change->before);
    vx_chunk_form_fill(chunk->form, concealment->rules, &before);
    vx_voxels_free(&before);
}

/* The form keeps the old block until the step ends, so that nothing is shown too early. */
static void block_changed(vx_world_watcher *watcher, const vx_block_change *change) {
    vx_concealment *concealment = VX_CONTAINER_OF(watcher, vx_concealment, watcher);
    const vx_conceal_rules *rules = follow_rules(concealment);
    const bool concealed = vx_is_concealed(rules, change->after),
               open = !vx_covers(rules, change->after);
    if (!rules->any && !open)
        return;
    vx_chunk *chunk = vx_world_chunk(concealment->world, vx_chunk_of_block(change->at));
    if (concealed && !differs(chunk)) {
        make_whole_form(concealment, chunk);
        vx_voxels_set(form_voxels(concealment, chunk), vx_block_index(change->at), change->before);
    } else if (differs(chunk) && !chunk->form->voxels) {
        fill_as_before(concealment, chunk, change);
    }
    for (vx_side side = 0; (open || concealed) && chunk->form && side < VX_SIDE_COUNT; side++)
        if (is_in_face(change->at, side))
            (open ? chunk->form->open : chunk->form->concealed)[side] |=
                vx_face_bit(side, change->at);
}

/* A change between a concealed block and its stand-in must not even be seen to happen. */
static void show_change(vx_concealment *concealment, uint32_t index) {
    const vx_block_change *change = &concealment->world->changes.items[index];
    vx_chunk *chunk = vx_world_chunk(concealment->world, vx_chunk_of_block(change->at));
    const vx_block shown = vx_shown_block(concealment, change->at, change->after);
    const bool secret = vx_is_concealed(concealment->rules, change->before) ||
                        vx_is_concealed(concealment->rules, change->after);
    if (!differs(chunk) || put_in_form(concealment, chunk, change->at, shown) || !secret)
        vx_array_push(&concealment->changes, (vx_shown_change){change->at, shown, index});
}

static void review_neighbours(vx_concealment *concealment, vx_ivec3 at) {
    vx_chunk *own = vx_world_chunk(concealment->world, vx_chunk_of_block(at));
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const bool across = is_in_face(at, side);
        vx_chunk *chunk = across ? chunk_beside(concealment, vx_chunk_of_block(at), side) : own;
        if (differs(chunk) &&
            (!across || chunk->form->concealed[opposite(side)] & vx_face_bit(side, at)))
            review_block(concealment, chunk, vx_i3_add(at, vx_side_normal(side)), true);
    }
}

static void shrink_some(vx_concealment *concealment) {
    const vx_chunk_table *chunks = &concealment->world->chunks;
    vx_chunk_sweep_advance(&concealment->shrinking, chunks);
    for (vx_chunk *chunk; (chunk = vx_chunk_sweep_next(&concealment->shrinking, chunks));)
        if (differs(chunk) && chunk->form->voxels && chunk->form->voxels->expanded)
            vx_shown_encoded(concealment, chunk);
}

void vx_concealment_step(vx_concealment *concealment) {
    const vx_conceal_rules *rules = follow_rules(concealment);
    const vx_world *world = concealment->world;
    for (uint32_t i = 0; i < world->changes.count; i++)
        show_change(concealment, i);
    VX_EACH (change, &world->changes)
        if (vx_covers(rules, change->before) != vx_covers(rules, change->after))
            review_neighbours(concealment, change->at);
    VX_EACH (review, &concealment->reviews) {
        vx_chunk *chunk = vx_world_chunk(world, review->chunk);
        if (differs(chunk))
            review_face(concealment, chunk, review->side, review->squares, true);
    }
    concealment->reviews.count = 0;
    if (rules->any)
        shrink_some(concealment);
}

void vx_concealment_end_step(vx_concealment *concealment) {
    concealment->changes.count = concealment->outdated.count = 0;
    concealment->unloaded_outdated = false;
}

static void destroy(vx_world_watcher *watcher) {
    vx_concealment *concealment = VX_CONTAINER_OF(watcher, vx_concealment, watcher);
    VX_EACH_CHUNK (chunk, &concealment->world->chunks)
        vx_chunk_form_destroy(chunk->form);
    vx_conceal_rules_release(concealment->rules);
    vx_array_free(&concealment->reviews);
    vx_array_free(&concealment->changes);
    vx_array_free(&concealment->outdated);
    free(concealment);
}

vx_concealment *vx_concealment_create(vx_world *world, const bool *enabled) {
    vx_concealment *concealment = VX_NEW(vx_concealment);
    concealment->watcher = (vx_world_watcher){.block_changed = block_changed, .destroy = destroy};
    concealment->world = world;
    concealment->enabled = enabled;
    take_rules(concealment);
    world->concealment = &concealment->watcher;
    return concealment;
}
