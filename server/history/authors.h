/* The names behind the numbers in the journal. */
#pragma once

#include "world/storage/store.h"

struct vx_server;

/* A rollback's changes have this author, plus the rollback's number. */
#define VX_AUTHOR_ROLLBACK UINT32_C(0x80000000)

enum { VX_AUTHOR_NAME_SIZE = 80 };

/* For a rollback, the name is that of whoever ordered it. */
void vx_author_write(struct vx_server *server, uint32_t author, const char *name);
/* Whether a stored name can be read. */
vx_err vx_author_record_check(const vx_record *record);
/* Any thread. It always yields something to show. */
void vx_author_read(vx_store *store, uint32_t author, char name[VX_AUTHOR_NAME_SIZE]);
vx_err vx_authors_count_rollbacks(vx_store *store, uint32_t *latest);
