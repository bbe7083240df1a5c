#include "world/field/emitters.h"
#include "world/field/sum.h"

_Static_assert(VX_MAX_FIELD_REACH <= VX_REGION_SIDE * VX_CHUNK_SIDE,
               "a field must end within the regions next to its own");

enum { NEIGHBOURHOOD = 27 };

typedef struct source {
    vx_emitter emitter;
    vx_field_extent extent;
} source;

typedef VX_ARRAY(source) source_list;

struct vx_fields {
    vx_world *world;
    vx_map regions; /* of source_list */
    vx_ivec3 uniform;
    uint64_t last_revision;
    vx_chunk_sweep expiry;
    vx_field_sum sum;
};

void vx_emitting_types_of(const vx_block_types *types, vx_emitting_types *emitting) {
    memset(emitting, 0, sizeof *emitting);
    for (size_t type = 0; type < types->all.count; type++)
        if (vx_block_emits(types, (vx_block)type))
            emitting->bits[type / 64] |= UINT64_C(1) << type % 64;
}

static bool may_hold_emitter(const vx_voxels *voxels, const vx_emitting_types *emitting) {
    if (voxels->bits == 0)
        return vx_type_emits(emitting, vx_block_type_number(voxels->uniform));
    for (size_t i = 0; i < voxels->palette_count; i++)
        if (vx_type_emits(emitting, vx_block_type_number(voxels->palette[i])))
            return true;
    return false;
}

void vx_emitters_collect(const vx_voxels *voxels, vx_ivec3 chunk, const vx_emitting_types *emitting,
                         vx_emitter_list *list) {
    if (!may_hold_emitter(voxels, emitting))
        return;
    vx_block blocks[VX_CHUNK_VOLUME];
    vx_voxels_unpack(voxels, blocks);
    for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++)
        if (vx_type_emits(emitting, vx_block_type_number(blocks[index])))
            vx_array_push(list, (vx_emitter){vx_block_at_index(chunk, index), blocks[index]});
}

vx_fields *vx_fields_create(vx_world *world) {
    vx_fields *fields = VX_NEW(vx_fields);
    fields->world = world;
    world->fields = fields;
    return fields;
}

static void free_sources(source_list *sources) {
    if (sources)
        vx_array_free(sources);
    free(sources);
}

void vx_fields_destroy(vx_fields *fields) {
    if (!fields)
        return;
    VX_MAP_EACH (entry, &fields->regions)
        free_sources(entry->value);
    vx_map_free(&fields->regions);
    fields->world->fields = NULL;
    free(fields);
}

static source source_of(const vx_fields *fields, vx_emitter emitter) {
    return (source){emitter, vx_emitter_extent(fields->world->types, emitter)};
}

static void discard_cell(vx_world *world, vx_chunk *chunk) {
    if (!chunk->field)
        return;
    free(chunk->field);
    chunk->field = NULL;
    vx_world_touch_chunk(world, chunk->pos);
}

static void discard_cells_around(vx_fields *fields, vx_ivec3 region) {
    fields->world->field_epoch++;
    const vx_ivec3 first = vx_i3_scale(vx_i3_sub(region, vx_i3(1, 1, 1)), VX_REGION_SIDE);
    for (int z = 0; z < 3 * VX_REGION_SIDE; z++)
        for (int y = 0; y < 3 * VX_REGION_SIDE; y++)
            for (int x = 0; x < 3 * VX_REGION_SIDE; x++) {
                vx_chunk *chunk = vx_world_chunk(fields->world, vx_i3_add(first, vx_i3(x, y, z)));
                if (chunk)
                    discard_cell(fields->world, chunk);
            }
}

void vx_fields_set_region(vx_fields *fields, vx_ivec3 region, const vx_emitter *emitters,
                          size_t count) {
    source_list *sources = VX_NEW(source_list);
    for (size_t i = 0; i < count; i++)
        vx_array_push(sources, source_of(fields, emitters[i]));
    source_list *replaced = vx_map_put(&fields->regions, vx_key_ivec3(region), sources);
    if (replaced)
        discard_cells_around(fields, region);
    free_sources(replaced);
}

static void discard_all_cells(vx_fields *fields) {
    fields->world->field_epoch++;
    VX_EACH_CHUNK (chunk, &fields->world->chunks)
        discard_cell(fields->world, chunk);
}

void vx_fields_set_uniform(vx_fields *fields, vx_vec3 acceleration) {
    const vx_ivec3 uniform = vx_field_units(acceleration);
    if (!vx_i3_equal(uniform, fields->uniform))
        discard_all_cells(fields);
    fields->uniform = uniform;
}

void vx_fields_follow_types(vx_fields *fields) {
    VX_MAP_EACH (entry, &fields->regions) {
        source_list *sources = entry->value;
        size_t kept = 0;
        VX_EACH (each, sources)
            if (vx_block_emits(fields->world->types, each->emitter.block))
                sources->items[kept++] = source_of(fields, each->emitter);
        sources->count = kept;
    }
    discard_all_cells(fields);
}

size_t vx_fields_count(const vx_fields *fields, vx_ivec3 region) {
    const source_list *sources = vx_map_get(&fields->regions, vx_key_ivec3(region));
    return sources ? sources->count : 0;
}

void vx_fields_drop_region(vx_fields *fields, vx_ivec3 region) {
    free_sources(vx_map_remove(&fields->regions, vx_key_ivec3(region)));
}

void vx_fields_expire_some(vx_fields *fields) {
    const vx_chunk_table *chunks = &fields->world->chunks;
    vx_chunk_sweep_advance(&fields->expiry, chunks);
    for (vx_chunk *chunk; (chunk = vx_chunk_sweep_next(&fields->expiry, chunks));) {
        if (chunk->field && chunk->field->asked_for)
            chunk->field->asked_for = false;
        else
            discard_cell(fields->world, chunk);
    }
}

void vx_fields_keep_around(vx_fields *fields, vx_ivec3 centre) {
    for (int i = 0; i < 27; i++) {
        const vx_ivec3 way = vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
        const vx_chunk *chunk = vx_world_chunk(fields->world, vx_i3_add(centre, way));
        if (chunk && chunk->field)
            chunk->field->asked_for = true;
    }
}

/* From a block to the nearest of the extent. */
static vx_vec3 way_into(vx_ivec3 from, vx_field_extent extent) {
    vx_vec3 way;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t nearest = VX_CLAMP(from.v[axis], extent.min.v[axis], extent.max.v[axis]);
        way.v[axis] = (float)(nearest - from.v[axis]);
    }
    return way;
}

bool vx_emitter_reaches(const vx_block_types *types, vx_emitter emitter, vx_field_extent blocks) {
    const vx_emission *emission = &vx_block_type_of(types, emitter.block)->emission;
    if (emission->kind == VX_EMITS_RADIAL) {
        /* The lattice spreads a long field by up to the diagonal of one of its cubes. */
        const int spread = emission->reach > VX_FIELD_SHORT_REACH ? 2 << VX_FIELD_LATTICE_BITS : 0;
        return vx_v3_length(way_into(emitter.at, blocks)) < (float)(emission->reach + spread);
    }
    const vx_field_extent extent = vx_emitter_extent(types, emitter);
    for (int axis = 0; axis < 3; axis++)
        if (extent.max.v[axis] < blocks.min.v[axis] || extent.min.v[axis] > blocks.max.v[axis])
            return false;
    return emission->kind == VX_EMITS_BOX;
}

static float gap_to(const vx_block_types *types, const source *to, vx_ivec3 from, vx_vec3 *way) {
    const vx_emission *emission = &vx_block_type_of(types, to->emitter.block)->emission;
    if (emission->kind == VX_EMITS_BOX) {
        *way = way_into(from, to->extent);
        return vx_v3_length(*way);
    }
    *way = vx_i3_to_v3(vx_i3_sub(to->emitter.at, from));
    return VX_MAX(vx_v3_length(*way) - (float)emission->reach, 0);
}

/* Settles a tie, since the order of a region's emitters means nothing. */
static bool comes_before(vx_vec3 a, vx_vec3 b) {
    return a.y != b.y ? a.y < b.y : a.x != b.x ? a.x < b.x : a.z < b.z;
}

bool vx_fields_nearest(const vx_fields *fields, vx_ivec3 from, vx_vec3 *way, float *gap) {
    const vx_ivec3 home = vx_region_of_chunk(vx_chunk_of_block(from));
    bool found = false;
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        const vx_ivec3 region = vx_i3_add(home, vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1));
        const source_list *sources = vx_map_get(&fields->regions, vx_key_ivec3(region));
        for (size_t each = 0; sources && each < sources->count; each++) {
            vx_vec3 its_way;
            const float its_gap =
                gap_to(fields->world->types, &sources->items[each], from, &its_way);
            if (vx_v3_length(its_way) == 0 ||
                (found && (its_gap != *gap ? its_gap > *gap : !comes_before(its_way, *way))))
                continue;
            found = true;
            *gap = its_gap;
            *way = its_way;
        }
    }
    return found;
}

static source_list *sources_at(const vx_fields *fields, vx_ivec3 block) {
    return vx_map_get(&fields->regions, vx_key_ivec3(vx_region_of_chunk(vx_chunk_of_block(block))));
}

static source *find_source(const source_list *sources, vx_ivec3 at) {
    VX_EACH (each, sources)
        if (vx_i3_equal(each->emitter.at, at))
            return each;
    return NULL;
}

vx_err vx_fields_check_edit(const vx_fields *fields, vx_ivec3 at, vx_block block) {
    const vx_block_types *types = fields->world->types;
    const source_list *sources = sources_at(fields, at);
    if (!sources || !vx_block_emits(types, block) || find_source(sources, at))
        return VX_OK;
    /* This step's earlier edits count too, though they have not been applied yet. */
    size_t count = sources->count;
    VX_EACH (change, &fields->world->changes)
        count += vx_block_emits(types, change->after) &&
                 sources_at(fields, change->at) == sources && !find_source(sources, change->at);
    if (count >= VX_MAX_REGION_EMITTERS)
        return vx_fail(VX_ERR_LIMIT,
                       "the region around %d %d %d already has %d blocks that give out a field",
                       at.x, at.y, at.z, VX_MAX_REGION_EMITTERS);
    return VX_OK;
}

static void publish_sum(vx_fields *fields, vx_chunk *chunk) {
    discard_cell(fields->world, chunk);
    chunk->field = vx_field_sum_finish(&fields->sum);
    chunk->field->revision = ++fields->last_revision;
    chunk->field->asked_for = true;
}

/* Changes the cells that exist by this one term, so an edit's cost ignores the other emitters. */
static void update_cells(vx_fields *fields, const source *changed, int sign) {
    fields->world->field_epoch++;
    vx_ivec3 first = vx_chunk_of_block(changed->extent.min);
    vx_ivec3 last = vx_chunk_of_block(changed->extent.max);
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++) {
                vx_chunk *chunk = vx_world_chunk(fields->world, vx_i3(x, y, z));
                if (!chunk || !chunk->field)
                    continue;
                vx_field_sum_begin(&fields->sum, chunk->pos, chunk->field);
                vx_field_sum_add(&fields->sum, fields->world->types, changed->emitter, sign);
                publish_sum(fields, chunk);
            }
}

static void apply_change(vx_fields *fields, const vx_block_change *change) {
    bool emits_now = vx_block_emits(fields->world->types, change->after);
    if (!emits_now && !vx_block_emits(fields->world->types, change->before))
        return;
    source_list *sources = sources_at(fields, change->at);
    if (!sources)
        return;
    const source *old = find_source(sources, change->at);
    if (old && old->emitter.block == change->after)
        return;
    if (old) {
        update_cells(fields, old, -1);
        vx_array_swap_remove(sources, old - sources->items);
    }
    if (emits_now) {
        source added = source_of(fields, (vx_emitter){change->at, change->after});
        vx_array_push(sources, added);
        update_cells(fields, &added, 1);
    }
}

void vx_fields_apply(vx_fields *fields, const vx_block_change *changes, size_t count) {
    for (size_t i = 0; i < count; i++)
        apply_change(fields, &changes[i]);
}

/* Leaves the chunk without a cell if a region within reach is not known. */
static void build_cell(vx_fields *fields, vx_chunk *chunk) {
    const source_list *near[NEIGHBOURHOOD];
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 step = vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
        vx_ivec3 region = vx_i3_add(vx_region_of_chunk(chunk->pos), step);
        near[i] = vx_map_get(&fields->regions, vx_key_ivec3(region));
        if (!near[i] && vx_chunk_in_world(vx_i3_scale(region, VX_REGION_SIDE)))
            return;
    }
    vx_field_sum_begin(&fields->sum, chunk->pos, NULL);
    fields->sum.uniform = fields->uniform;
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        if (!near[i])
            continue;
        VX_EACH (each, near[i])
            if (vx_field_extent_meets_chunk(&each->extent, fields->sum.origin))
                vx_field_sum_add(&fields->sum, fields->world->types, each->emitter, 1);
    }
    publish_sum(fields, chunk);
}

const vx_field_cell *vx_field_cell_of(vx_world *world, vx_ivec3 chunk) {
    vx_chunk *loaded = vx_world_chunk(world, chunk);
    if (!loaded)
        return NULL;
    if (!loaded->field && world->fields)
        build_cell(world->fields, loaded);
    if (loaded->field)
        loaded->field->asked_for = true;
    return loaded->field;
}
