/* Times vx_generate_chunk(), packing included, on the chunks round the origin. */
#include <stdio.h>
#include <uv.h>

#include "bench.h"
#include "core/progress.h"
#include "world/blocks/voxels_file.h"
#include "world/terrain/generator.h"

/* Half the side of the cube of chunks, and the least CPU time for one measurement. */
enum { RADIUS = 24, QUICK_RADIUS = 4 };
static const double SECONDS = 0.5;

typedef struct workload {
    vx_generator *generator;
    double seconds;
    VX_ARRAY(vx_ivec3) mixed; /* the chunks with two or more block types */
    size_t chunks, mixed_bits, mixed_encoded_bytes;
} workload;

static vx_err build_recipe(vx_vfs *vfs, const vx_args *args, vx_writer *recipe) {
    static const char *const mods[] = {"base"};
    int64_t seed = 1;
    vx_id terrain;
    VX_TRY(vx_args_int(args, "seed", INT64_MIN, INT64_MAX, &seed));
    if (vx_id_parse(vx_args_string(args, "terrain", "planetoids"), mods[0], &terrain))
        return vx_fail(VX_ERR_USAGE, "--terrain: %s", vx_error_message());
    vx_resources *resources = vx_resources_create(vfs);
    vx_block_types *types = vx_block_types_create();
    vx_err err = vx_block_types_load(types, resources, mods[0]);
    if (!err)
        err = vx_recipe_build(vfs, types, &terrain, mods, VX_COUNT(mods), (uint64_t)seed, recipe);
    vx_block_types_destroy(types);
    vx_resources_destroy(resources);
    return err == VX_ERR_NOT_FOUND ? VX_ERR_USAGE : err;
}

static vx_err make_generator(const vx_args *args, vx_generator **generator) {
    vx_vfs *vfs = NULL;
    VX_TRY(vx_bench_open_data(args, &vfs));
    vx_writer recipe = {0};
    vx_err err = build_recipe(vfs, args, &recipe);
    if (!err)
        err = vx_generator_create(vx_writer_bytes(&recipe), generator);
    vx_writer_free(&recipe);
    vx_vfs_release(vfs);
    return err;
}

static void find_mixed_chunks(workload *work, int radius) {
    const int side = 2 * radius, count = side * side * side;
    vx_progress progress = vx_progress_begin("Finding mixed chunks", (uint64_t)count);
    vx_writer encoded = {0};
    for (int i = 0; i < count; i++) {
        vx_ivec3 chunk =
            vx_i3(i % side - radius, i / side % side - radius, i / side / side - radius);
        vx_voxels voxels = vx_generate_chunk(work->generator, chunk);
        if (voxels.bits) {
            vx_array_push(&work->mixed, chunk);
            encoded.size = 0;
            vx_voxels_encode(&voxels, &encoded);
            work->mixed_bits += voxels.bits;
            work->mixed_encoded_bytes += encoded.size;
        }
        vx_voxels_free(&voxels);
        vx_progress_update(&progress, (uint64_t)i);
    }
    vx_progress_end(&progress);
    vx_writer_free(&encoded);
    work->chunks = (size_t)count;
}

static double mixed_chunks_per_cpu_second(const workload *work) {
    const double start = vx_bench_cpu_seconds();
    double spent;
    size_t done = 0;
    do {
        VX_EACH (chunk, &work->mixed) {
            vx_voxels voxels = vx_generate_chunk(work->generator, *chunk);
            done += voxels.bits != 0;
            vx_voxels_free(&voxels);
        }
        spent = vx_bench_cpu_seconds() - start;
    } while (spent < work->seconds);
    return (double)done / spent;
}

typedef struct share {
    const workload *work;
    uint64_t end_ns;
    size_t done;
} share;

static void generate_until_the_end(void *user) {
    share *own = user;
    size_t done = 0;
    for (; uv_hrtime() < own->end_ns; done++) {
        const workload *work = own->work;
        vx_voxels voxels =
            vx_generate_chunk(work->generator, work->mixed.items[done % work->mixed.count]);
        vx_voxels_free(&voxels);
    }
    own->done = done;
}

/* By the wall clock. */
static double mixed_chunks_per_second(const workload *work, bool two_threads) {
    share first = {work, uv_hrtime() + (uint64_t)(2 * work->seconds * 1e9), 0}, second = first;
    uv_thread_t thread;
    two_threads = two_threads && uv_thread_create(&thread, generate_until_the_end, &second) == 0;
    generate_until_the_end(&first);
    if (two_threads)
        uv_thread_join(&thread);
    return (double)(first.done + second.done) / (2 * work->seconds);
}

static vx_err report(const workload *work) {
    if (work->mixed.count == 0)
        return vx_fail(VX_ERR_NOT_FOUND, "no chunk near the origin holds two block types");
    const double mixed = (double)work->mixed.count;
    printf("vector_path %s\n", vx_vector_path());
    printf("chunks %zu\n", work->chunks);
    printf("mixed_chunks %zu\n", work->mixed.count);
    printf("mixed_bits_per_block %.2f\n", (double)work->mixed_bits / mixed);
    printf("mixed_encoded_bytes %.0f\n", (double)work->mixed_encoded_bytes / mixed);
    printf("mixed_chunks_per_cpu_s %.0f\n", mixed_chunks_per_cpu_second(work));
    printf("one_thread_mixed_chunks_per_s %.0f\n", mixed_chunks_per_second(work, false));
    printf("two_threads_mixed_chunks_per_s %.0f\n", mixed_chunks_per_second(work, true));
    for (const char *const *path = vx_vector_path_names; *path; path++)
        if (vx_vector_path_force(*path) == VX_OK)
            printf("%s_mixed_chunks_per_cpu_s %.0f\n", *path, mixed_chunks_per_cpu_second(work));
    return VX_OK;
}

vx_err vx_bench_generate(const vx_args *args) {
    if (vx_vector_path_force(vx_args_string(args, "vector-path", "auto")))
        return vx_fail(VX_ERR_USAGE, "--vector-path: %s", vx_error_message());
    const bool quick = vx_args_has(args, "quick");
    workload work = {.seconds = quick ? SECONDS / 100 : SECONDS};
    VX_TRY(make_generator(args, &work.generator));
    find_mixed_chunks(&work, quick ? QUICK_RADIUS : RADIUS);
    vx_err err = report(&work);
    vx_array_free(&work.mixed);
    vx_generator_destroy(work.generator);
    return err;
}
