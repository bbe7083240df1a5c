/* The files that a server offers its clients, and the limits that both sides keep to. */
#pragma once

#include "core/map.h"

enum {
    VX_HASH_SIZE = 32,
    VX_MAX_CONTENT_NAMES = 16384, /* on one connection, removed ones included */
    VX_MAX_CONTENT_BYTES = 256 << 20,
    VX_MAX_FETCHES = 32,       /* files that are asked for and not answered in full */
    VX_MAX_ART_SIZE = 4 << 20, /* of any file but a sound */
    VX_MAX_TEXTURE_SIDE = 1024,
};

/* The numbers are sent. */
typedef enum vx_file_kind {
    VX_FILE_TEXTURE,
    VX_FILE_MODEL,
    VX_FILE_ANIMATION,
    VX_FILE_SOUND,
    VX_FILE_OGG_SOUND, /* a kind of its own, which clients that read only WAV skip */
    VX_FILE_KINDS
} vx_file_kind;

typedef struct vx_file_rule {
    const char *name, *folder, *extension;
    uint32_t max_size;
} vx_file_rule;

extern const vx_file_rule vx_file_rules[VX_FILE_KINDS];

/* SHA-256. */
typedef struct vx_hash {
    uint8_t bytes[VX_HASH_SIZE];
} vx_hash;

vx_hash vx_hash_of(vx_bytes data);
/* Fails unless the field has the size of a hash. */
vx_err vx_hash_parse(vx_bytes field, vx_hash *hash);

static inline vx_bytes vx_hash_bytes(const vx_hash *hash) {
    return (vx_bytes){hash->bytes, sizeof hash->bytes};
}

static inline bool vx_hash_equal(const vx_hash *a, const vx_hash *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static inline vx_key vx_content_key(unsigned kind, const char *id) {
    vx_key key = vx_key_string(id);
    key.high ^= kind;
    return key;
}
