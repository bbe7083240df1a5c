/* What voxel-world import reads: .vox, .schem and .mts files, and its table. */
#include <zlib.h>

#include "core/dirs.h"
#include "fuzz/fuzz.h"
#include "import/convert.h"
#include "world/blocks/voxels_file.h"

#define PUT(writer, text) vx_write_raw(writer, text, sizeof(text) - 1)

enum { MAX_CONVERTED = 1 << 15 /* blocks; larger boxes only cost time */ };

static const vx_import_table *base_table(void) {
    static vx_import_table table;
    if (table.types)
        return &table;
    vx_vfs *vfs;
    vx_json *root;
    FUZZ_OK(vx_vfs_create(&(vx_dirs){.data = VX_SOURCE_DIR "/config"}, &vfs));
    vx_resources *resources = vx_resources_create(vfs);
    vx_block_types *types = vx_block_types_create();
    FUZZ_OK(vx_block_types_load(types, resources, "base"));
    FUZZ_OK(vx_json_load(vfs, "game/base/import.json", &root));
    table.types = types;
    FUZZ_OK(vx_import_table_add(&table, root, "base"));
    vx_json_free(root);
    vx_resources_destroy(resources);
    vx_vfs_release(vfs);
    return &table;
}

/* Whatever is read must become levels that load, and that hold as many blocks as is reported. */
static void convert(const vx_import_model *model, const vx_import_table *table) {
    vx_import_result result;
    FUZZ_OK(vx_import_convert(model, table, true, &result));
    size_t blocks = 0;
    VX_EACH (part, &result.parts) {
        vx_level_plan plan;
        FUZZ_OK(vx_level_plan_parse("a.json", vx_writer_bytes(&part->text), NULL, &plan));
        FUZZ_OK(vx_level_plan_resolve_blocks(&plan, table->types));
        for (size_t i = 0; i < vx_level_box_volume(plan.box); i++)
            blocks += plan.palette.items[plan.cells[i]] != VX_AIR;
        vx_level_plan_free(&plan);
    }
    VX_ASSERT(blocks == result.blocks);
    vx_import_result_free(&result);
}

static bool import(vx_bytes file, const vx_import_table *table) {
    vx_import_model model;
    const uint64_t seed = file.size;
    const bool read = FUZZ_ACCEPTS(vx_import_read(file, seed % 2 ? &seed : NULL, &model));
    if (read && vx_import_volume(model.size) <= MAX_CONVERTED)
        convert(&model, table);
    vx_import_model_free(&model);
    return read;
}

static void run_file(vx_bytes input) {
    import(input, base_table());
}

static void seed_file(vx_writer *file) {
    VX_ASSERT(import(vx_writer_bytes(file), base_table()));
    fuzz_seed_written(file);
}

static void put_deflated(vx_writer *file, vx_bytes plain, int window_bits) {
    z_stream stream = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    VX_ASSERT(deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, plain.size) + 1;
    stream.next_out = vx_write_space(file, stream.avail_out);
    VX_ASSERT(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    file->size -= stream.avail_out;
    deflateEnd(&stream);
}

/* In `layout`, # is the next number, and a word between quotes is a string with its length. */
static void put_chunk(vx_writer *file, const char *id, const char *layout, const int32_t *numbers) {
    vx_writer content = {0};
    for (; *layout; layout++) {
        if (*layout == '#') {
            vx_write_i32(&content, *numbers++);
            continue;
        }
        const size_t size = strcspn(++layout, "'");
        vx_write_u32(&content, (uint32_t)size);
        vx_write_raw(&content, layout, size);
        layout += size;
    }
    vx_write_raw(file, id, 4);
    vx_write_u64(file, content.size);
    vx_write_raw(file, content.data, content.size);
    vx_writer_free(&content);
}

#define CHUNK(file, id, layout, ...) put_chunk(file, id, layout, (const int32_t[]){__VA_ARGS__})

/* The input is the chunks, so that their total size is right whatever is inserted. */
static bool import_chunks(vx_bytes chunks) {
    vx_writer file = {0};
    PUT(&file, "VOX \x96\0\0\0MAIN\0\0\0\0");
    vx_write_u32(&file, (uint32_t)chunks.size);
    vx_write_raw(&file, chunks.data, chunks.size);
    const bool read = import(vx_writer_bytes(&file), base_table());
    vx_writer_free(&file);
    return read;
}

static void run_vox(vx_bytes input) {
    import_chunks(input);
}

static void sow_vox(void) {
    vx_writer chunks = {0};
    CHUNK(&chunks, "SIZE", "###", 3, 4, 5);
    CHUNK(&chunks, "XYZI", "####", 3, 0x01000000, 0x02040302, 0x63010101);
    CHUNK(&chunks, "MATT", "####", 2, 3, 0, 0);
    fuzz_seed(vx_writer_bytes(&chunks));
    CHUNK(&chunks, "nTRN", "#######", 0, 0, 1, -1, -1, 1, 0);
    CHUNK(&chunks, "nGRP", "######", 1, 0, 3, 2, 4, 5);
    CHUNK(&chunks, "nTRN", "#######'_r''105''_t''4 -2 7'", 2, 0, 3, -1, 0, 1, 2);
    CHUNK(&chunks, "nSHP", "#######", 3, 0, 2, 0, 0, 0, 0);
    CHUNK(&chunks, "nTRN", "##'_hidden''0'#####'_t''1 1 1'", 4, 1, 3, -1, 0, 1, 1);
    CHUNK(&chunks, "nTRN", "#######", 5, 0, 3, -1, 1, 1, 0);
    CHUNK(&chunks, "LAYR", "##'_hidden''1'#", 1, 1, -1);
    CHUNK(&chunks, "MATL", "##'_type''_glass'", 1, 1);
    VX_ASSERT(import_chunks(vx_writer_bytes(&chunks)));
    fuzz_seed(vx_writer_bytes(&chunks));
    PUT(&chunks, "RGBA\0\4\0\0\0\0\0\0");
    for (uint32_t i = 0; i < 256; i++)
        vx_write_u32(&chunks, i * 0x01030507);
    fuzz_seed_written(&chunks);
    vx_writer_free(&chunks);
}

static void put_name(vx_writer *file, const char *name) {
    vx_write_u16(file, __builtin_bswap16((uint16_t)strlen(name)));
    vx_write_raw(file, name, strlen(name));
}

#define TAG(file, type, name, payload) \
    (vx_write_u8(file, type), put_name(file, name), PUT(file, payload))

static void put_schem(vx_writer *file, uint8_t version) {
    if (version == 3)
        TAG(file, 10, "", "");
    TAG(file, 10, "Schematic", "");
    TAG(file, 3, "Version", "\0\0\0");
    vx_write_u8(file, version);
    TAG(file, 2, "Width", "\0\2");
    TAG(file, 2, "Height", "\0\1");
    TAG(file, 2, "Length", "\0\2");
    TAG(file, 11, "Offset", "\0\0\0\1\0\0\0\7");
    TAG(file, 9, "Entities", "\12\0\0\0\1\0");
    if (version == 3)
        TAG(file, 10, "Blocks", "");
    TAG(file, 9, "BlockEntities", "\12\0\0\0\1");
    TAG(file, 9, "Items", "\12\0\0\0\1\0\0");
    TAG(file, 7, version == 3 ? "Data" : "BlockData", "\0\0\0\5\0\1\2\200\1");
    TAG(file, 10, "Palette", "");
    TAG(file, 3, "air", "\0\0\0\0");
    TAG(file, 3, "minecraft:oak_stairs[facing=east,half=top,shape=inner_left]", "\0\0\0\1");
    TAG(file, 3, "minecraft:oak_door[facing=west,hinge=left,open=true]", "\0\0\0\2");
    TAG(file, 3, "other:fence[north=true]", "\0\0\0\200");
    vx_write_raw(file, "\0\0\0\0", version == 3 ? 4 : 2);
}

static void put_mts_header(vx_writer *file, uint8_t version) {
    PUT(file, "MTSM\0");
    vx_write_u8(file, version);
    PUT(file, "\0\1\0\2\0\2");
    if (version >= 3)
        PUT(file, "\377\100");
    PUT(file, "\0\4");
    put_name(file, "ignore");
    put_name(file, "stairs:stair_wood");
    put_name(file, "default:torch_wall");
    put_name(file, "doors:hidden");
}

#define MTS_NODES "\0\1\0\3\0\2\0\0\377\177\100\0\25\0\4\0"

static void sow_file(void) {
    vx_writer file = {0}, packed = {0};
    for (uint8_t version = 2; version <= 3; version++) {
        put_schem(&file, version);
        put_deflated(&packed, vx_writer_bytes(&file), MAX_WBITS + 16);
        seed_file(&file);
        seed_file(&packed);
    }
    put_mts_header(&file, 4);
    put_deflated(&file, (vx_bytes){(const uint8_t *)MTS_NODES, sizeof MTS_NODES - 1}, MAX_WBITS);
    seed_file(&file);
    fuzz_seed_text("VOX 1234MAIN12345678");
    vx_writer_free(&file);
    vx_writer_free(&packed);
}

/* The header and the nodes, which are deflated here so that their checksum is right. */
static void run_mts(vx_bytes input) {
    vx_bytes header;
    if (!fuzz_take_piece(&input, &header))
        return;
    vx_writer file = {0};
    vx_write_raw(&file, header.data, header.size);
    put_deflated(&file, input, MAX_WBITS);
    run_file(vx_writer_bytes(&file));
    vx_writer_free(&file);
}

static void sow_mts(void) {
    vx_writer input = {0};
    for (uint8_t version = 1; version <= 4; version++) {
        put_mts_header(&input, version);
        fuzz_end_piece(&input);
        PUT(&input, MTS_NODES);
        fuzz_seed_written(&input);
    }
    vx_writer_free(&input);
}

static void run_table(vx_bytes input) {
    vx_json *root;
    if (!FUZZ_ACCEPTS(vx_json_parse("import.json", input, &root)))
        return;
    vx_import_table table = {.types = base_table()->types};
    if (FUZZ_ACCEPTS(vx_import_table_add(&table, root, "base"))) {
        vx_writer file = {0};
        put_schem(&file, 2);
        VX_ASSERT(import(vx_writer_bytes(&file), &table));
        vx_writer_free(&file);
        const vx_import_match match = vx_import_table_match(&table, &(vx_import_state){0});
        VX_ASSERT(vx_block_valid(table.types, match.block));
    }
    vx_import_table_free(&table);
    vx_json_free(root);
}

static void sow_table(void) {
    fuzz_seed_text(
        "{\"format\": 1, \"fallback\": \"brick\", \"names\": ["
        "{\"match\": [\"*_stairs[half=t*,facing=?ast]\"], \"form\": [\"a\", \"b\"],"
        " \"turn\": \"facing\"},"
        "{\"match\": \"other:*\", \"block\": \"post\", \"orientation\": 9, \"guess\": true}],"
        "\"materials\": [{\"match\": \"oak*\", \"forms\": {\"b\": \"base:stair\"}}],"
        "\"colours\": [{\"colour\": \"#fc6\", \"block\": \"lamp\", \"finish\": \"plain\"}]}");
}

const fuzz_target fuzz_imports_target = {
    "imports",
    .max_size = 2048,
    .quick_mutations = 10000,
    .decoders = {{run_file, sow_file},
                 {run_vox, sow_vox},
                 {run_mts, sow_mts},
                 {run_table, sow_table}},
};
