/* Items in the order of their keys, which are texts. Sorted pages keep each change small, however
 * many there are. All zeroes is an empty one. */
#pragma once

#include "core/array.h"

typedef struct vx_text_index {
    VX_ARRAY(struct vx_text_page *) pages; /* none is empty */
} vx_text_index;

/* Good until the index changes. */
typedef struct vx_text_cursor {
    size_t page, slot;
} vx_text_cursor;

/* At the first key that is not before `key`, bytewise. */
vx_text_cursor vx_text_index_seek(const vx_text_index *index, const char *key);
/* Returns the item at the cursor and moves on; NULL at the end. */
void *vx_text_index_next(const vx_text_index *index, vx_text_cursor *cursor);
/* NULL if there is none. */
void *vx_text_index_get(const vx_text_index *index, const char *key);
/* The key must be new, and is borrowed for as long as the item is in the index. */
void vx_text_index_add(vx_text_index *index, const char *key, void *item);
/* Returns the item, or NULL. */
void *vx_text_index_remove(vx_text_index *index, const char *key);
/* Leaves the keys and the items alone. */
void vx_text_index_free(vx_text_index *index);
