/* A stream of compressed parts, each with a checksum that also covers those before it. Backups and
 * recordings are made of these; docs/internals/formats.md has the format. */
#pragma once

#include "core/buffer.h"

/* Set the first three, and leave the rest zero. It works at the descriptor's position. */
typedef struct vx_parts {
    int descriptor;
    const char *name; /* of the file, for messages */
    const char *what; /* the word that the stream begins with, such as "backup" */

    uint32_t format; /* once the preamble is read */
    uint64_t bytes;  /* so far */
    uint64_t checksum, synced;
    vx_writer frame, packed;
} vx_parts;

void vx_parts_free(vx_parts *parts);

vx_err vx_parts_write_preamble(vx_parts *parts, uint32_t format);
vx_err vx_parts_write(vx_parts *parts, uint8_t kind, vx_bytes content);

/* VX_ERR_INVALID if the stream is something else, and _VERSION if it is newer than `newest`. */
vx_err vx_parts_read_preamble(vx_parts *parts, uint32_t newest);
/* Appends to `content`. VX_ERR_TRUNCATED at the end of the file. */
vx_err vx_parts_read(vx_parts *parts, size_t max_size, uint8_t *kind, vx_writer *content);
/* Passes over a part, unread and unchecked. The descriptor must be able to seek. */
vx_err vx_parts_skip(vx_parts *parts, uint8_t *kind);
