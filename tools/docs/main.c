/* voxel-docs: rewrites what stands between "<!-- generated: NAME -->" and "<!-- end -->". */
#include <stdio.h>
#include <sys/stat.h>

#include "core/args.h"
#include "core/file.h"
#include "core/text.h"
#include "regions.h"

enum { MAX_PAGE_SIZE = 4 << 20 };

static const vx_option options[] = {
    {"check", NULL, "Write nothing, and fail if a page is out of date"},
};

static const vx_program program = {
    .name = "voxel-docs",
    .usage = "[--check] PAGE...",
    .summary = "Rewrites the generated regions of the manual's pages from the code.",
    .options = options,
    .option_count = VX_COUNT(options),
    .takes_positionals = true,
};

typedef struct region {
    const char *name;
    void (*write)(vx_writer *out);
} region;

#define REGION(name) {#name, vx_doc_##name},
static const region regions[] = {VX_DOC_REGIONS(REGION)};

static const char opening[] = "<!-- generated:", closing[] = "<!-- end -->";

/* `marker` starts with `opening`. */
static vx_err write_region(const char *marker, vx_writer *out) {
    char name[64] = "";
    (void)sscanf(marker + strlen(opening), " %63[^ \n-]", name);
    vx_nearest nearest = {.word = name};
    for (size_t i = 0; i < VX_COUNT(regions); i++) {
        if (strcmp(regions[i].name, name) == 0) {
            vx_doc_print(out, "%s %s -->\n\n", opening, name);
            regions[i].write(out);
            vx_doc_print(out, "\n");
            return VX_OK;
        }
        vx_nearest_offer(&nearest, regions[i].name);
    }
    return vx_fail(VX_ERR_INVALID, "there is no region \"%s\"; did you mean %s?", name,
                   nearest.best);
}

static unsigned line_of(const char *page, const char *place) {
    unsigned line = 1;
    for (; page < place; page++)
        line += *page == '\n';
    return line;
}

static vx_err regenerate(const char *path, const char *page, vx_writer *out) {
    const char *rest = page;
    for (const char *marker = strstr(rest, opening); marker; marker = strstr(rest, opening)) {
        const char *end = strstr(marker, closing), *next = strstr(marker + 1, opening);
        /* Taking a later region's end would wipe out the prose between them. */
        if (!end || (next && next < end))
            return vx_fail(VX_ERR_INVALID, "%s:%u: the region has no %s", path,
                           line_of(page, marker), closing);
        vx_write_raw(out, rest, (size_t)(marker - rest));
        VX_TRY(vx_context(write_region(marker, out), "%s:%u", path, line_of(page, marker)));
        rest = end;
    }
    vx_write_raw(out, rest, strlen(rest));
    return VX_OK;
}

static vx_err publish(const char *path, const char *page, vx_bytes fresh, bool only_check) {
    size_t same = 0;
    while (same < fresh.size && page[same] && (uint8_t)page[same] == fresh.data[same])
        same++;
    if (same == fresh.size && !page[same])
        return VX_OK;
    if (only_check)
        return vx_fail(VX_ERR_INVALID, "%s:%u: the page differs from the code; run tools/dev docs",
                       path, line_of(page, page + same));
    struct stat status;
    if (stat(path, &status) != 0)
        return vx_file_fail("read", path);
    VX_TRY(vx_file_write(path, fresh, status.st_mode & ACCESSPERMS));
    printf("rewrote %s\n", path);
    return VX_OK;
}

static vx_err update(const char *path, bool only_check) {
    vx_file file;
    VX_TRY(vx_file_read(path, MAX_PAGE_SIZE, &file));
    char *page;
    vx_err err = vx_text_decode(path, vx_file_bytes(&file), &page);
    vx_file_free(&file);
    VX_TRY(err);
    vx_writer fresh = {0};
    err = regenerate(path, page, &fresh);
    if (!err)
        err = publish(path, page, vx_writer_bytes(&fresh), only_check);
    vx_writer_free(&fresh);
    free(page);
    return err;
}

static vx_err run(const vx_args *args) {
    if (args->positionals.count == 0)
        return vx_fail(VX_ERR_USAGE, "name a page, such as docs/clients/protocol.md");
    VX_EACH (path, &args->positionals)
        VX_TRY(update(*path, vx_args_has(args, "check")));
    return VX_OK;
}

int main(int argc, char **argv) {
    return vx_exit_status(&program, vx_args_run(&program, argc, argv, run));
}
