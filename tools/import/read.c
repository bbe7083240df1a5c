/* Tells the kind of a file by its first bytes. */
#include "import/readers.h"

#define SIGNATURE(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }
#define KNOWN_FORMATS "only MagicaVoxel .vox, Sponge .schem and Luanti .mts files can be imported"

static const vx_bytes vox = SIGNATURE("VOX "), mts = SIGNATURE("MTSM"),
                      gzip = SIGNATURE("\x1f\x8b"), nbt = SIGNATURE("\x0a\0");

static const struct {
    vx_bytes signature;
    const char *what;
} foreign[] = {
    {SIGNATURE("PK\3\4"), "a zip archive, which must be unpacked first"},
    {SIGNATURE("7z\xbc\xaf"), "a 7z archive, which must be unpacked first"},
    {SIGNATURE("Rar!"), "a RAR archive, which must be unpacked first"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "a zstd file"},
    {SIGNATURE("\x89PNG"), "a PNG picture"},
    {SIGNATURE("\xff\xd8\xff"), "a JPEG picture"},
    {SIGNATURE("glTF"), "a glTF mesh"},
    {SIGNATURE("GOX "), "a Goxel project, which Goxel can export as .vox"},
    {SIGNATURE("SQLite format 3"), "an SQLite database, such as a whole Luanti map"},
    {SIGNATURE("5:return"), "a Luanti WorldEdit .we file; //mtschemcreate saves an .mts"},
    {SIGNATURE("version https://git-lfs"), "a Git LFS pointer, and not the file that it names"},
    {SIGNATURE("<"), "a web page or other markup"},
    {SIGNATURE("{"), "JSON, perhaps a level already"},
};

static bool starts_with(vx_bytes file, vx_bytes signature) {
    return file.size >= signature.size && memcmp(file.data, signature.data, signature.size) == 0;
}

static vx_err refuse(vx_bytes content) {
    if (content.size == 0)
        return vx_fail(VX_ERR_TRUNCATED, "it is empty");
    if (starts_with(vox, content) || starts_with(mts, content) || starts_with(gzip, content))
        return vx_fail(VX_ERR_TRUNCATED, "data ends early at byte %zu", content.size);
    for (size_t i = 0; i < VX_COUNT(foreign); i++)
        if (starts_with(content, foreign[i].signature))
            return vx_fail(VX_ERR_INVALID, "at byte 0: it seems to be %s; " KNOWN_FORMATS,
                           foreign[i].what);
    return vx_fail(VX_ERR_INVALID, "at byte 0: the format is unknown; " KNOWN_FORMATS);
}

static vx_err read_plain(vx_bytes content, const uint64_t *seed, vx_import_model *model) {
    if (starts_with(content, vox))
        return vx_import_read_vox(content, model);
    if (starts_with(content, mts))
        return vx_import_read_mts(content, seed, model);
    return starts_with(content, nbt) ? vx_import_read_schem(content, model) : refuse(content);
}

vx_err vx_import_read(vx_bytes file, const uint64_t *seed, vx_import_model *model) {
    *model = (vx_import_model){0};
    if (!starts_with(file, gzip))
        return read_plain(file, seed, model);
    vx_writer content = {0};
    vx_err err = vx_import_inflate(file, 0, VX_IMPORT_MAX_INFLATED, &content);
    if (!err)
        err = vx_context(read_plain(vx_writer_bytes(&content), seed, model), "once inflated");
    vx_writer_free(&content);
    return err;
}
