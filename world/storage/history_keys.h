/* The keys of the history's index. A segment is a run of journal records, named by the stamp at
 * which it ends. For each region and each author in it, a record lists the stamps that concern
 * them. Private to this folder. */
#pragma once

#include "world/storage/keys.h"

enum {
    VX_HISTORY_END = 'e',     /* where the latest segment ends */
    VX_HISTORY_SEGMENT = 's', /* and its end: the subjects of its lists */
    VX_HISTORY_AUTHOR = 'a',  /* a subject, and the segment's end */
    VX_HISTORY_REGION = 'r',  /* likewise */
};

static inline vx_store_key vx_history_key(uint8_t kind, vx_store_key subject) {
    vx_store_key key = {{kind}, 1 + subject.size};
    memcpy(key.data + 1, subject.data, subject.size);
    return key;
}

static inline vx_store_key vx_history_author_key(uint32_t author) {
    return vx_history_key(VX_HISTORY_AUTHOR, vx_world_number_key(author));
}

static inline vx_store_key vx_history_region_key(vx_ivec3 region) {
    return vx_history_key(VX_HISTORY_REGION, vx_region_key(region));
}

enum { VX_HISTORY_SUBJECT_SIZE = 1 + VX_REGION_KEY_SIZE }; /* of the longest */

static inline vx_store_key vx_history_key_in(vx_store_key subject, uint64_t segment) {
    memcpy(subject.data + subject.size, vx_number_key(segment).data, sizeof segment);
    subject.size += sizeof segment;
    return subject;
}
