/* The accounts as a member shares them. vx_accounts stays this server's full copy, which all checks
 * use; this part keeps it in step with the database. Main thread only. */
#pragma once

#include "server/cluster/cluster.h"

typedef struct vx_shared_accounts vx_shared_accounts;

/* What another server's change means for those who are connected here. */
typedef struct vx_account_effects {
    void *user;
    void (*on_listed)(void *user, vx_list list, const vx_listing *listing);
    void (*on_role)(void *user, const vx_public_key *key, const char *role);
    /* It saves the player before it returns. */
    void (*disconnect)(void *user, const vx_public_key *key, const char *reason);
    void (*on_warned)(void *user, const vx_public_key *key);
} vx_account_effects;

void vx_shared_accounts_add(vx_cluster *cluster, const vx_account_effects *effects);
/* At the start of a lone server: what it changes from now on must be compared if it joins again. */
void vx_shared_accounts_note_alone(vx_store *store);

/* ---- Joining and leaving ---- */

/* Stored. */
typedef enum vx_sharing_phase {
    VX_SHARING_APART, /* the accounts are still this server's own */
    VX_SHARING_BRINGING,
    VX_SHARING_JOINED,
    VX_SHARING_LEFT
} vx_sharing_phase;

typedef enum vx_join_mode { VX_JOIN_DRY_RUN, VX_JOIN_UNLESS_CLASH, VX_JOIN_FORCE } vx_join_mode;

enum { VX_MAX_LISTED_CLASHES = 1000 };

typedef struct vx_clash {
    bool is_role;
    char name[VX_MAX_NAME + 1];
    vx_public_key ours, theirs; /* the owners of a name */
} vx_clash;

typedef struct vx_join_report {
    VX_ARRAY(vx_clash) clashes; /* every role, and the first names */
    size_t clash_count;
    bool roles_everywhere;
} vx_join_report;

/* "shared", "reading", "joining", "clash", "apart" or "left". */
const char *vx_sharing_word(const vx_shared_accounts *self);
/* Whether changes are shared. Accepts NULL. */
bool vx_sharing_is_on(const vx_cluster *cluster);
/* Whether it is joining, or reading what it missed while it was stopped, and can go on with that.
 * Accepts NULL. */
bool vx_sharing_is_settling(const vx_cluster *cluster);
/* Compares the accounts anew. It must not be settling, nor have joined. */
void vx_sharing_join(vx_shared_accounts *self, vx_join_mode mode);
const vx_join_report *vx_sharing_report(const vx_shared_accounts *self);
void vx_sharing_leave(vx_shared_accounts *self);
/* Whether the copy has every change up to that number. */
bool vx_sharing_has_read(const vx_shared_accounts *self, int64_t change);

/* ---- Roles ---- */

typedef struct vx_assignment {
    char server[VX_CLUSTER_NAME_SIZE]; /* empty for every server */
    char role[VX_ROLE_NAME_SIZE];
    int64_t stamp;
} vx_assignment;

/* A player's roles in the whole cluster; none unless sharing is on. Good until the next change. */
size_t vx_sharing_roles_of(const vx_cluster *cluster, uint32_t player_number,
                           const vx_assignment **assignments);
/* The role that they have wherever none is limited to the server. */
const vx_role *vx_sharing_role_everywhere(const vx_cluster *cluster, uint32_t player_number);
/* An empty `server` means every one, and ends the player's limited roles. */
vx_err vx_sharing_assign(vx_shared_accounts *self, const vx_public_key *key, const char *server,
                         const vx_role *role);
/* Fails if someone has the role on any server. */
vx_err vx_sharing_check_unassigned(const vx_shared_accounts *self, const vx_role *role);
/* Call it after the role was made, changed or deleted here. */
void vx_sharing_publish_role(vx_shared_accounts *self, const char *name);
