#include "view/render/meshes.h"

typedef struct mesh_job {
    vx_task task;
    vx_meshes *meshes; /* these two are for the main thread */
    vx_meshed_chunk *chunk;
    vx_block_looks *looks;
    vx_voxels copies[VX_LIGHT_CHUNKS];
    const vx_voxels *around[VX_LIGHT_CHUNKS];
    vx_mesh mesh;
} mesh_job;

static void run_job(vx_task *task) {
    mesh_job *job = VX_CONTAINER_OF(task, mesh_job, task);
    job->mesh = vx_mesh_build(job->looks, job->around);
}

static void finish_job(vx_task *task) {
    mesh_job *job = VX_CONTAINER_OF(task, mesh_job, task);
    const vx_mesh old = job->chunk->mesh;
    job->chunk->mesh = job->mesh;
    job->mesh = old;
    job->chunk->job = NULL;
    job->chunk->meshed = true;
    job->meshes->jobs--;
}

static void release_job(vx_task *task) {
    mesh_job *job = VX_CONTAINER_OF(task, mesh_job, task);
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        vx_voxels_free(&job->copies[i]);
    vx_block_looks_release(job->looks);
    vx_mesh_free(&job->mesh);
    free(job);
}

static void submit(vx_meshes *meshes, vx_meshed_chunk *chunk, const vx_voxels *const *around) {
    mesh_job *job = VX_NEW(mesh_job);
    job->task.run = run_job;
    job->task.finish = finish_job;
    job->task.release = release_job;
    job->task.priority = (uint32_t)vx_i3_length_squared(vx_i3_sub(chunk->pos, meshes->centre));
    job->meshes = meshes;
    job->chunk = chunk;
    job->looks = vx_block_looks_retain(meshes->looks);
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        if (around[i]) {
            job->copies[i] = vx_voxels_copy(around[i]);
            job->around[i] = &job->copies[i];
        }
    }
    if (vx_pool_submit(meshes->pool, &job->task)) {
        release_job(&job->task);
        return;
    }
    chunk->job = &job->task;
    chunk->stale = false;
    meshes->jobs++;
}

static bool is_wanted(const vx_meshes *meshes, vx_ivec3 pos) {
    return vx_chunk_in_world(pos) && vx_i3_length_squared(vx_i3_sub(pos, meshes->centre)) <=
                                         (int64_t)meshes->distance * meshes->distance;
}

static void refresh(vx_meshes *meshes, vx_meshed_chunk *chunk, uint64_t now_ms) {
    const vx_voxels *around[VX_LIGHT_CHUNKS];
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 pos = vx_i3_add(chunk->pos, vx_light_chunk_offset(i));
        const vx_chunk *neighbour = vx_world_chunk(meshes->world, pos);
        if (!neighbour && now_ms < chunk->wait_until_ms && is_wanted(meshes, pos))
            return;
        around[i] = neighbour ? &neighbour->voxels : NULL;
    }
    if (vx_mesh_is_surely_empty(meshes->looks, around)) {
        vx_mesh_free(&chunk->mesh);
        chunk->stale = false;
        chunk->meshed = true;
    } else {
        submit(meshes, chunk, around);
    }
}

static int by_length(const void *left, const void *right) {
    const int64_t order = vx_i3_length_squared(*(const vx_ivec3 *)left) -
                          vx_i3_length_squared(*(const vx_ivec3 *)right);
    return (order > 0) - (order < 0);
}

static void set_distance(vx_meshes *meshes, int distance) {
    meshes->distance = distance;
    meshes->ball.count = 0;
    for (int z = -distance; z <= distance; z++)
        for (int y = -distance; y <= distance; y++)
            for (int x = -distance; x <= distance; x++)
                if (x * x + y * y + z * z <= distance * distance)
                    vx_array_push(&meshes->ball, vx_i3(x, y, z));
    qsort(meshes->ball.items, meshes->ball.count, sizeof(vx_ivec3), by_length);
}

static void follow_types(vx_meshes *meshes) {
    const vx_block_types *types = meshes->world->types;
    if (meshes->looks && meshes->types_revision == types->revision)
        return;
    vx_block_looks_release(meshes->looks);
    meshes->looks = vx_block_looks_create(types);
    meshes->types_revision = types->revision;
    meshes->settled = 0;
    VX_MAP_EACH (entry, &meshes->chunks)
        ((vx_meshed_chunk *)entry->value)->stale = true;
}

/* NULL until the world has the chunk. */
static vx_meshed_chunk *find_or_add(vx_meshes *meshes, vx_ivec3 pos, uint64_t now_ms) {
    vx_meshed_chunk *chunk = vx_map_get(&meshes->chunks, vx_key_ivec3(pos));
    if (chunk || !vx_world_chunk(meshes->world, pos))
        return chunk;
    chunk = VX_NEW(vx_meshed_chunk);
    *chunk =
        (vx_meshed_chunk){.pos = pos, .stale = true, .wait_until_ms = now_ms + VX_MESH_PATIENCE_MS};
    vx_map_put(&meshes->chunks, vx_key_ivec3(pos), chunk);
    return chunk;
}

void vx_meshes_update(vx_meshes *meshes, vx_ivec3 centre, int distance, uint64_t now_ms) {
    vx_pool_poll(meshes->pool);
    follow_types(meshes);
    if (meshes->settled == meshes->world->chunk_epoch + 1 && distance == meshes->distance &&
        vx_i3_equal(centre, meshes->centre))
        return;
    meshes->centre = centre;
    if (distance != meshes->distance)
        set_distance(meshes, distance);
    meshes->drawable.count = meshes->current = meshes->wanted = 0;
    meshes->whole = INFINITY;
    VX_EACH (offset, &meshes->ball) {
        const vx_ivec3 pos = vx_i3_add(centre, *offset);
        if (!vx_chunk_in_world(pos))
            continue;
        meshes->wanted++;
        vx_meshed_chunk *chunk = find_or_add(meshes, pos, now_ms);
        if ((!chunk || !chunk->meshed) && isinf(meshes->whole))
            meshes->whole = vx_v3_length(vx_i3_to_v3(*offset));
        if (!chunk)
            continue;
        if (chunk->stale && !chunk->job && meshes->jobs < VX_MAX_MESH_JOBS)
            refresh(meshes, chunk, now_ms);
        meshes->current += !chunk->stale && !chunk->job;
        if (chunk->mesh.count)
            vx_array_push(&meshes->drawable, chunk);
    }
    meshes->settled = meshes->current == meshes->wanted ? meshes->world->chunk_epoch + 1 : 0;
}

static void mark_stale(vx_meshes *meshes, vx_ivec3 pos) {
    vx_meshed_chunk *chunk = vx_map_get(&meshes->chunks, vx_key_ivec3(pos));
    if (chunk)
        chunk->stale = true;
    meshes->settled = 0;
}

void vx_meshes_chunk_changed(vx_meshes *meshes, vx_ivec3 chunk) {
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        mark_stale(meshes, vx_i3_add(chunk, vx_light_chunk_offset(i)));
}

void vx_meshes_block_changed(vx_meshes *meshes, vx_ivec3 block) {
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++) {
        const vx_ivec3 pos = vx_i3_add(vx_chunk_of_block(block), vx_light_chunk_offset(i));
        const vx_ivec3 at = vx_i3_sub(block, vx_i3_scale(pos, VX_CHUNK_SIDE));
        int steps = 0; /* to the chunk's border of one block, which shades its faces */
        for (int axis = 0; axis < 3; axis++)
            steps += VX_MAX(-1 - at.v[axis], 0) + VX_MAX(at.v[axis] - VX_CHUNK_SIDE, 0);
        if (steps <= VX_LIGHT_REACH)
            mark_stale(meshes, pos);
    }
}

static void destroy_chunk(vx_meshes *meshes, vx_meshed_chunk *chunk) {
    if (chunk->job) {
        vx_pool_cancel(meshes->pool, chunk->job);
        meshes->jobs--;
    }
    vx_mesh_free(&chunk->mesh);
    free(chunk);
}

void vx_meshes_chunk_gone(vx_meshes *meshes, vx_ivec3 chunk) {
    vx_meshed_chunk *gone = vx_map_remove(&meshes->chunks, vx_key_ivec3(chunk));
    if (!gone)
        return;
    destroy_chunk(meshes, gone);
    meshes->settled = 0;
    meshes->drawable.count = 0; /* until the next update lists what is left */
}

void vx_meshes_free(vx_meshes *meshes) {
    VX_MAP_EACH (entry, &meshes->chunks)
        destroy_chunk(meshes, entry->value);
    vx_map_free(&meshes->chunks);
    vx_array_free(&meshes->ball);
    vx_array_free(&meshes->drawable);
    vx_block_looks_release(meshes->looks);
}
