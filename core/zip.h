/* A zip file, checked and unpacked into memory. Any thread may read one. */
#pragma once

#include "core/array.h"

enum {
    VX_ZIP_MAX_SIZE = 256 << 20,     /* of the file, and of all that it holds */
    VX_ZIP_MAX_FILE_SIZE = 16 << 20, /* a larger one is listed, but not unpacked */
    VX_ZIP_MAX_ENTRIES = 65536,
};

typedef struct vx_zip vx_zip;

typedef struct vx_zip_entry {
    char *name;
    struct vx_zip_entry *parent; /* NULL at the top */
    VX_ARRAY(struct vx_zip_entry *) children;
    char *data; /* followed by a NUL; a link's target; NULL for a folder */
    size_t size;
    bool is_link;
} vx_zip_entry;

/* Its top is the one folder that holds the file `landmark`, or else that of the archive. */
vx_err vx_zip_load(const char *path, const char *landmark, vx_zip **zip);
/* Accepts NULL. */
void vx_zip_free(vx_zip *zip);

/* Follows symbolic links. VX_ERR_NOT_FOUND if nothing has that name, VX_ERR_REFUSED if a link on
 * the way leads to nothing in the zip. It sets no message. */
vx_err vx_zip_find(const vx_zip *zip, const char *path, const vx_zip_entry **found);
/* From the top. The caller frees it. */
char *vx_zip_path(const vx_zip_entry *entry);
