/* The names behind the numbers in the journal: players, then tokens, then mods, then rollbacks. */
#pragma once

#include "server/accounts/token.h"
#include "world/storage/store.h"

typedef struct vx_accounts vx_accounts;

/* A mod's changes have this author, plus a number that the world keeps for it. */
#define VX_AUTHOR_MOD UINT32_C(0x40000000)
/* A rollback's changes have this author, plus the rollback's number. */
#define VX_AUTHOR_ROLLBACK UINT32_C(0x80000000)
/* The prefix that tells a mod's name from a player's. */
#define VX_MOD_AUTHOR_PREFIX "mod:"

enum { VX_AUTHOR_NAME_SIZE = 80 };

/* `more` follows the name in the record. */
void vx_author_write_with(vx_store *store, uint32_t author, const char *name, vx_bytes more);
void vx_author_write(vx_accounts *accounts, uint32_t author, const char *name);
/* Yields the record's number and what follows its name. */
vx_err vx_author_record_open(const vx_record *record, uint32_t *author, vx_reader *more);
/* Whether a stored name can be read. */
vx_err vx_author_record_check(const vx_record *record);
/* Reads an author's name, or a placeholder if there is none. Any thread. */
void vx_author_read(vx_store *store, uint32_t author, char name[VX_AUTHOR_NAME_SIZE]);
vx_err vx_authors_count_rollbacks(vx_store *store, uint32_t *latest);

/* VX_ERR_NOT_FOUND for a mod that has no number yet. */
vx_err vx_author_find_mod(vx_store *store, const char *mod, uint32_t *author);
/* Gives the mod a number if it has none. `*author` serves as a cache, and is 0 at first. */
vx_err vx_author_of_mod(vx_store *store, const char *mod, uint32_t *author);
/* Gives the token's name a number if it has none. */
vx_err vx_author_of_token(vx_store *store, const char *name, uint32_t *author);
