#include "world/storage/source.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <uv.h>
#include <xxhash.h>

#include "world/storage/keys.h"
#include "world/storage/problems.h"
#include "world/storage/seam.h"

enum { MAX_LISTED_BITS = 4 }; /* a record lists the types of a palette of up to 16 */

struct vx_source {
    atomic_int references;
    vx_store *store;
    vx_successors successors;
    _Atomic uint64_t current_recipe;
    atomic_bool has_seams; /* there may be regions of more than one recipe */
    uv_mutex_t mutex;      /* guards the rest */
    size_t type_count;     /* when the recipe was set, which covers every one stored by then */
    vx_map generators;     /* by recipe hash */
    vx_map seams;          /* by their bytes' hash, since many are alike */
};

static vx_err add_generator(vx_source *source, uint64_t hash, vx_bytes recipe) {
    vx_generator *generator;
    VX_TRY(vx_generator_create(recipe, &generator));
    if (vx_generator_type_count(generator) > source->type_count) {
        vx_generator_destroy(generator);
        return vx_fail(VX_ERR_CORRUPT, "it uses block types that the world's table lacks");
    }
    vx_map_put(&source->generators, vx_key_number(hash), generator);
    return VX_OK;
}

static vx_err read_recipe(vx_source *source, uint64_t hash, vx_writer *recipe) {
    vx_store_key key = vx_number_key(hash);
    return vx_store_get(source->store, VX_TABLE_RECIPES, vx_store_key_bytes(&key), recipe);
}

static vx_err find_generator(vx_source *source, uint64_t hash, const vx_generator **generator) {
    vx_err err = VX_OK;
    uv_mutex_lock(&source->mutex);
    if (!vx_map_get(&source->generators, vx_key_number(hash))) {
        vx_writer recipe = {0};
        err = read_recipe(source, hash, &recipe);
        if (!err)
            err = add_generator(source, hash, vx_writer_bytes(&recipe));
        vx_writer_free(&recipe);
    }
    *generator = vx_map_get(&source->generators, vx_key_number(hash));
    uv_mutex_unlock(&source->mutex);
    return vx_context(err, "recipe %016" PRIx64, hash);
}

static vx_err note_recipe(void *user, const vx_record *record) {
    vx_source *source = user;
    const vx_store_key key = vx_number_key(source->current_recipe);
    if (!vx_bytes_equal(record->key, vx_store_key_bytes(&key)))
        source->has_seams = true;
    return VX_OK;
}

vx_err vx_source_create(vx_store *store, vx_bytes recipe, size_t type_count, vx_source **source) {
    vx_source *made = VX_NEW(vx_source);
    atomic_init(&made->references, 1);
    made->store = vx_store_retain(store);
    made->current_recipe = XXH3_64bits(recipe.data, recipe.size);
    made->type_count = type_count;
    VX_ASSERT(uv_mutex_init(&made->mutex) == 0);
    vx_err err = add_generator(made, made->current_recipe, recipe);
    if (err) {
        vx_source_release(made);
        return vx_context(err, "the terrain's recipe");
    }
    /* The key is the content's hash, so writing it again also mends a damaged copy. */
    vx_writer stored = {0};
    vx_store_key key = vx_number_key(made->current_recipe);
    if (read_recipe(made, made->current_recipe, &stored))
        vx_store_put(store, VX_TABLE_RECIPES, vx_store_key_bytes(&key), recipe);
    vx_writer_free(&stored);
    if (vx_store_scan(store, VX_TABLE_RECIPES, (vx_bytes){0}, 0, note_recipe, made))
        made->has_seams = true;
    *source = made;
    return VX_OK;
}

void vx_source_follow_renames(vx_source *source, const vx_block_types *types) {
    source->successors = vx_successors_copy(&types->successors);
}

vx_err vx_source_set_recipe(vx_source *source, vx_bytes recipe, size_t type_count) {
    const uint64_t hash = XXH3_64bits(recipe.data, recipe.size);
    if (hash == source->current_recipe)
        return VX_OK;
    uv_mutex_lock(&source->mutex);
    source->type_count = type_count;
    vx_err err = vx_map_get(&source->generators, vx_key_number(hash))
                     ? VX_OK
                     : add_generator(source, hash, recipe);
    uv_mutex_unlock(&source->mutex);
    VX_TRY(err);
    vx_store_key key = vx_number_key(hash);
    vx_store_put(source->store, VX_TABLE_RECIPES, vx_store_key_bytes(&key), recipe);
    source->has_seams = true;
    source->current_recipe = hash;
    return VX_OK;
}

vx_source *vx_source_retain(vx_source *source) {
    atomic_fetch_add(&source->references, 1);
    return source;
}

void vx_source_release(vx_source *source) {
    if (atomic_fetch_sub(&source->references, 1) > 1)
        return;
    VX_MAP_EACH (entry, &source->generators)
        vx_generator_destroy(entry->value);
    vx_map_free(&source->generators);
    vx_array_free(&source->successors);
    VX_MAP_EACH (entry, &source->seams)
        free(entry->value);
    vx_map_free(&source->seams);
    uv_mutex_destroy(&source->mutex);
    vx_store_release(source->store);
    free(source);
}

vx_store *vx_source_store(const vx_source *source) {
    return source->store;
}

static vx_err note_chunk(void *user, const vx_record *record) {
    uint64_t index;
    if (vx_key_part(record->key, VX_REGION_KEY_SIZE, VX_CHUNK_KEY_SIZE, &index) &&
        index < VX_REGION_CHUNKS)
        vx_chunk_set_add(user, (unsigned)index);
    return VX_OK;
}

vx_err vx_source_list(vx_source *source, vx_table table, vx_ivec3 region, vx_chunk_set *chunks) {
    vx_store_key key = vx_region_key(region);
    return vx_store_scan(source->store, table, vx_store_key_bytes(&key), key.size, note_chunk,
                         chunks);
}

static void read_set(vx_reader *reader, vx_chunk_set *set) {
    for (size_t i = 0; i < VX_COUNT(set->words); i++)
        set->words[i] = vx_read_varint(reader, UINT64_MAX);
}

static void write_set(vx_writer *writer, const vx_chunk_set *set) {
    for (size_t i = 0; i < VX_COUNT(set->words); i++)
        vx_write_varint(writer, set->words[i]);
}

vx_err vx_region_record_decode(vx_bytes value, vx_region_plan *plan, vx_seam *seam) {
    vx_reader reader = vx_reader_of(value);
    plan->recipe = vx_read_u64(&reader);
    read_set(&reader, &plan->stored);
    plan->decorates = vx_reader_left(&reader) > 0 && vx_read_bool(&reader);
    if (plan->decorates)
        read_set(&reader, &plan->decorated);
    seam->count = plan->rank = 0;
    if (vx_reader_left(&reader) > 0) {
        plan->rank = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
        vx_seam_read(&reader, seam);
    }
    return vx_reader_check(&reader);
}

void vx_region_record_encode(vx_writer *value, const vx_region_plan *plan) {
    vx_write_u64(value, plan->recipe);
    write_set(value, &plan->stored);
    vx_write_bool(value, plan->decorates);
    if (plan->decorates)
        write_set(value, &plan->decorated);
    if (plan->rank) {
        vx_write_varint(value, plan->rank);
        vx_seam_write(value, plan->seam);
    }
}

static vx_err read_plan(vx_source *source, vx_ivec3 region, vx_region_plan *plan, vx_seam *seam) {
    vx_store_key key = vx_region_key(region);
    vx_writer value = {0};
    vx_err err = vx_store_get(source->store, VX_TABLE_REGIONS, vx_store_key_bytes(&key), &value);
    plan->recorded = err != VX_ERR_NOT_FOUND;
    if (!err)
        err = vx_region_record_decode(vx_writer_bytes(&value), plan, seam);
    vx_writer_free(&value);
    return plan->recorded ? err : VX_OK;
}

/* For a region that has no record. A neighbour with a damaged one counts as unexplored. */
static vx_err find_seam(vx_source *source, vx_ivec3 region, vx_region_plan *plan, vx_seam *seam) {
    for (int i = 0; i < 27; i++) {
        const vx_ivec3 offset = vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1),
                       at = vx_i3_add(region, offset);
        if (vx_i3_equal(at, region) || !vx_chunk_in_world(vx_chunk_at_index(at, 0)))
            continue;
        vx_region_plan other = {0};
        vx_seam its_seam;
        const vx_err err = read_plan(source, at, &other, &its_seam);
        if (vx_is_damage(err))
            continue;
        VX_TRY(err);
        if (other.recorded)
            seam->elders[seam->count++] = (vx_elder){offset, other.rank, other.recipe, NULL};
    }
    plan->rank = vx_seam_settle(seam, plan->recipe);
    return VX_OK;
}

/* Gives the plan a copy that lasts. An elder's damaged recipe is reported for its own region. */
static vx_err keep_seam(vx_source *source, vx_seam *seam, vx_region_plan *plan) {
    for (vx_elder *elder = seam->elders; elder < seam->elders + seam->count; elder++) {
        const vx_err err = find_generator(source, elder->recipe, &elder->generator);
        if (!vx_is_damage(err))
            VX_TRY(err);
    }
    vx_writer bytes = {0};
    vx_seam_write(&bytes, seam);
    const vx_key key = vx_key_bytes(bytes.data, bytes.size);
    vx_writer_free(&bytes);
    uv_mutex_lock(&source->mutex);
    if (!vx_map_get(&source->seams, key))
        vx_map_put(&source->seams, key, vx_copy(seam, sizeof *seam));
    plan->seam = vx_map_get(&source->seams, key);
    uv_mutex_unlock(&source->mutex);
    return VX_OK;
}

static vx_err list_around_damage(vx_source *source, vx_ivec3 region, vx_region_plan *plan) {
    for (unsigned i = 0; i < VX_REGION_CHUNKS; i++) {
        const vx_store_key key = vx_chunk_key(vx_chunk_at_index(region, i));
        const vx_err err = vx_store_scan(source->store, VX_TABLE_CHUNKS, vx_store_key_bytes(&key),
                                         key.size, note_chunk, &plan->stored);
        if (vx_is_damage(err))
            vx_chunk_set_add(&plan->unwritable, i);
        else
            VX_TRY(err);
    }
    return VX_OK;
}

/* The plan lists the stored chunks and so do their keys. Either is enough to keep a chunk from
 * being generated again when the other is damaged. */
vx_err vx_source_plan_by(vx_source *source, uint64_t recipe, vx_ivec3 region,
                         vx_region_plan *plan) {
    *plan = (vx_region_plan){.recipe = recipe};
    vx_seam seam = {0};
    vx_err err = read_plan(source, region, plan, &seam);
    if (!err && !plan->recorded && source->has_seams)
        err = find_seam(source, region, plan, &seam);
    if (!err && seam.count)
        err = keep_seam(source, &seam, plan);
    if (!err)
        err = find_generator(source, plan->recipe, &plan->generator);
    if (vx_is_damage(err))
        vx_store_report_damage(source->store, "region %d %d %d is damaged: %s", region.x, region.y,
                               region.z, vx_error_message());
    else
        VX_TRY(err);
    err = vx_source_list(source, VX_TABLE_CHUNKS, region, &plan->stored);
    return vx_is_damage(err) ? list_around_damage(source, region, plan) : err;
}

vx_err vx_source_plan(vx_source *source, vx_ivec3 region, vx_region_plan *plan) {
    return vx_source_plan_by(source, source->current_recipe, region, plan);
}

uint64_t vx_source_recipe(const vx_source *source) {
    return source->current_recipe;
}

static vx_bytes read_dated_blocks(vx_reader *reader, uint64_t *tick) {
    vx_bytes encoded = vx_read_blob(reader, VX_VOXELS_MAX_ENCODED);
    *tick = vx_reader_left(reader) > 0 ? vx_read_varint(reader, UINT64_MAX) : 0;
    return encoded;
}

vx_err vx_chunk_record_decode(vx_bytes value, size_t type_count, vx_voxels *voxels,
                              uint64_t *tick) {
    vx_reader reader = vx_reader_of(value);
    vx_bytes encoded = read_dated_blocks(&reader, tick);
    VX_TRY(vx_reader_check(&reader));
    VX_TRY(vx_voxels_decode(encoded, type_count, voxels));
    if (voxels->bits)
        vx_voxels_keep_encoding(voxels, encoded);
    return VX_OK;
}

typedef struct type_search {
    const uint64_t *types;
    vx_chunk_set *chunks;
} type_search;

/* A record that lists no types, or cannot be read, may hold any. */
static vx_err rule_out_chunk(void *user, const vx_record *record) {
    const type_search *search = user;
    uint64_t index;
    if (record->damage ||
        !vx_key_part(record->key, VX_REGION_KEY_SIZE, VX_CHUNK_KEY_SIZE, &index) ||
        index >= VX_REGION_CHUNKS)
        return VX_OK;
    vx_reader reader = vx_reader_of(record->value);
    read_dated_blocks(&reader, &(uint64_t){0});
    vx_reader listed = vx_reader_of(vx_read_blob(&reader, SIZE_MAX));
    bool wanted = vx_reader_left(&listed) == 0;
    while (!wanted && vx_reader_left(&listed)) {
        const uint64_t type = vx_read_varint(&listed, VX_MAX_BLOCK_TYPES - 1);
        wanted = listed.failure || search->types[type / 64] >> type % 64 & 1;
    }
    if (!wanted)
        search->chunks->words[index / 64] &= ~(UINT64_C(1) << index % 64);
    return VX_OK;
}

vx_err vx_source_chunks_with(vx_source *source, const vx_region_plan *plan, vx_ivec3 region,
                             const uint64_t *types, vx_chunk_set *chunks) {
    uint64_t with_renamed[VX_MAX_BLOCK_TYPES / 64];
    if (source->successors.count) {
        memcpy(with_renamed, types, sizeof with_renamed);
        for (size_t old = 0; old < source->successors.count; old++) {
            const uint16_t type = source->successors.items[old];
            with_renamed[old / 64] |= (types[type / 64] >> type % 64 & 1) << old % 64;
        }
        types = with_renamed;
    }
    *chunks = plan->generator ? vx_generator_chunks_with(plan->generator, plan->seam, region, types)
                              : (vx_chunk_set){0};
    uint64_t any_stored = 0;
    for (size_t i = 0; i < VX_COUNT(chunks->words); i++) {
        chunks->words[i] |= plan->stored.words[i];
        any_stored |= plan->stored.words[i];
    }
    vx_store_key key = vx_region_key(region);
    vx_err err = any_stored
                     ? vx_store_scan(source->store, VX_TABLE_CHUNKS, vx_store_key_bytes(&key),
                                     key.size, rule_out_chunk, &(type_search){types, chunks})
                     : VX_OK;
    return vx_is_damage(err) ? VX_OK : err;
}

vx_err vx_source_read_dated(vx_source *source, const vx_region_plan *plan, vx_ivec3 chunk,
                            size_t type_count, vx_voxels *voxels, uint64_t *tick) {
    *tick = 0;
    if (!vx_chunk_set_has(&plan->stored, vx_chunk_index(chunk))) {
        if (!plan->generator)
            return vx_fail(VX_ERR_CORRUPT, "its region's recipe cannot be read");
        *voxels = vx_generate_chunk_at_seam(plan->generator, plan->seam, chunk);
        vx_voxels_follow_renames(voxels, &source->successors);
        return VX_OK;
    }
    vx_store_key key = vx_chunk_key(chunk);
    vx_writer value = {0};
    vx_err err = vx_store_get(source->store, VX_TABLE_CHUNKS, vx_store_key_bytes(&key), &value);
    const bool reported = err == VX_ERR_CORRUPT;
    if (!err)
        err = vx_chunk_record_decode(vx_writer_bytes(&value), type_count, voxels, tick);
    if (!err)
        vx_voxels_follow_renames(voxels, &source->successors);
    if (vx_is_damage(err) && !reported)
        vx_store_report_damage(source->store, "chunk %d %d %d is damaged: %s", chunk.x, chunk.y,
                               chunk.z, vx_error_message());
    vx_writer_free(&value);
    return err;
}

vx_err vx_source_read(vx_source *source, const vx_region_plan *plan, vx_ivec3 chunk,
                      size_t type_count, vx_voxels *voxels) {
    return vx_source_read_dated(source, plan, chunk, type_count, voxels, &(uint64_t){0});
}

void vx_source_record(vx_source *source, vx_region_plan *plan, vx_ivec3 region) {
    if (plan->recorded || !plan->generator) /* damaged bytes are kept */
        return;
    vx_writer value = {0};
    vx_region_record_encode(&value, plan);
    vx_store_key key = vx_region_key(region);
    vx_store_put(source->store, VX_TABLE_REGIONS, vx_store_key_bytes(&key),
                 vx_writer_bytes(&value));
    vx_writer_free(&value);
    plan->recorded = true;
}

static void write_types(vx_writer *value, const vx_voxels *voxels) {
    const size_t begun = vx_write_begin_blob(value);
    if (voxels->bits == 0)
        vx_write_varint(value, vx_block_type_number(voxels->uniform));
    for (size_t i = 0; voxels->bits && voxels->bits <= MAX_LISTED_BITS && i < voxels->palette_count;
         i++)
        vx_write_varint(value, vx_block_type_number(voxels->palette[i]));
    vx_write_end_blob(value, begun);
}

void vx_chunk_record_encode(vx_writer *value, const vx_voxels *voxels, vx_bytes encoded,
                            uint64_t tick) {
    vx_write_blob(value, encoded);
    vx_write_varint(value, tick);
    write_types(value, voxels);
}

void vx_source_write(vx_source *source, vx_region_plan *plan, vx_ivec3 chunk,
                     const vx_voxels *voxels, vx_bytes encoded, uint64_t tick) {
    if (!vx_chunk_set_has(&plan->stored, vx_chunk_index(chunk))) {
        vx_chunk_set_add(&plan->stored, vx_chunk_index(chunk));
        plan->recorded = false;
    }
    vx_source_record(source, plan, vx_region_of_chunk(chunk));
    vx_writer value = {0};
    vx_chunk_record_encode(&value, voxels, encoded, tick);
    vx_store_key key = vx_chunk_key(chunk);
    vx_store_put(source->store, VX_TABLE_CHUNKS, vx_store_key_bytes(&key), vx_writer_bytes(&value));
    vx_writer_free(&value);
}
