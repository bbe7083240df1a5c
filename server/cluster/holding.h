/* What the files of custody share: this server's state for each player that it has or wants. */
#pragma once

#include "server/cluster/outbox.h"

typedef enum vx_holding_stage {
    VX_HOLDING_NONE,
    VX_HOLDING_GRANTED, /* the database has handed over `bundle`, and nothing is stored yet */
    VX_HOLDING_HELD     /* they are in the player's records, and `bundle` is the rest */
} vx_holding_stage;

/* Why the latest claim got nothing. */
typedef enum vx_obstacle {
    VX_OBSTACLE_NONE,
    VX_OBSTACLE_RECALLED, /* `other` has been asked to let go */
    VX_OBSTACLE_PLAYING,  /* there; only for a loan */
    VX_OBSTACLE_DOWN,
    VX_OBSTACLE_FAULT /* the log has the reason */
} vx_obstacle;

typedef struct vx_holding {
    vx_public_key key;
    char name[VX_MAX_NAME + 1];
    bool active; /* it is in that list */

    bool present, hidden; /* as the database has them */

    vx_holding_stage stage;
    char group[VX_CLUSTER_NAME_SIZE];
    int64_t epoch;
    vx_writer bundle;
    /* Granted: this server has added its own before. Held: it has added them now. */
    bool brought;
    bool lost;     /* the database has a later epoch */
    uint64_t loan; /* new each time that they become held */

    /* Ticks. A login or a loan that stops asking lapses. */
    uint64_t login_until, loan_until, loan_used, recalled_at;

    bool asking, asking_presence;
    uint64_t first_asked, next_ask, next_release; /* ticks */
    uint64_t operation;                           /* the latest; a claim must not overtake it */
    vx_obstacle obstacle;
    uint64_t obstacle_until;
    char other[VX_CLUSTER_NAME_SIZE];
    bool other_was_up; /* during this login */

    vx_task *reading;
    uint64_t read_until; /* the player's records are in memory up to this tick */
} vx_holding;

typedef struct vx_custody {
    vx_cluster *cluster;
    vx_common *common;
    void (*let_go)(void *user, const vx_avatar *avatar, const char *server);
    void *user;
    vx_login_gate gate;
    vx_lender lender;

    vx_map by_key;
    VX_ARRAY(vx_holding *) active; /* all but those who are playing, with nothing to do */
    VX_ARRAY(vx_holding *) asked;  /* in the claim that is under way */
    uint64_t loans;
    bool needs_mark;

    /* Nothing is claimed or released until the database's rows have been compared with these. */
    bool must_resume, resuming;
    uint64_t resume_after, next_resume; /* an operation, and a tick */
    unsigned restores;                  /* at the latest comparison */
} vx_custody;

enum { VX_CUSTODY_DEPART, VX_CUSTODY_RELEASE, VX_CUSTODY_SET_ASIDE, VX_CUSTODY_OPERATIONS };
extern const vx_cluster_operation vx_custody_operations[VX_CUSTODY_OPERATIONS];

/* How long a login's or a refusal's word counts. A late server takes many steps at once. */
enum { VX_HOLDING_LAPSE_STEPS = 32 };

static inline bool vx_custody_is_shared(const vx_custody *custody) {
    return strcmp(custody->cluster->self.inventory_group, "own") != 0;
}

static inline bool vx_custody_is_ready(const vx_custody *custody) {
    return vx_cluster_is_up(custody->cluster) && !custody->must_resume && !custody->resuming;
}

static inline vx_avatar *vx_holding_avatar(const vx_custody *custody, const vx_holding *holding) {
    return vx_avatar_with_key(&custody->common->avatars, &holding->key);
}

/* holding.c */

vx_holding *vx_holding_find(const vx_custody *custody, const vx_public_key *key);
/* Makes it if need be, and has the next step look at it. */
vx_holding *vx_holding_activate(vx_custody *custody, const vx_public_key *key);
/* Both leave `active` to the caller, and the second `by_key` too. */
void vx_holding_forget(vx_custody *custody, vx_holding *holding);
void vx_holding_destroy(vx_custody *custody, vx_holding *holding);
vx_err vx_holdings_load(vx_custody *custody);

bool vx_holding_wants_presence(const vx_custody *custody, const vx_holding *holding);
bool vx_holding_wants_belongings(const vx_custody *custody, const vx_holding *holding);
/* Whether the player's records here have what they should, and so may be used. Accepts NULL. */
bool vx_holding_is_usable(const vx_custody *custody, const vx_holding *holding);

/* handover.c. Each change is one commit with its operation. */

/* False while a worker fetches the player's records, which the next two read. */
bool vx_handover_prepare(vx_custody *custody, vx_holding *holding);
/* From granted to held. A failure is logged, gives them back and is an obstacle. */
void vx_handover_accept(vx_custody *custody, vx_holding *holding);
/* To none, and not present. From none it frees what an unanswered claim may have got. A failure is
 * logged, and changes nothing. */
vx_err vx_handover_release(vx_custody *custody, vx_holding *holding);
/* From held to none, with the belongings left in the player's records. */
void vx_handover_collect(vx_custody *custody, vx_holding *holding);
void vx_handover_depart(vx_custody *custody, vx_holding *holding);

/* claims.c */

/* For all that are due, unless a claim is under way. */
void vx_claims_ask(vx_custody *custody);
void vx_claims_resume(vx_custody *custody);
bool vx_claims_take_recalls(void *part, vx_sql_rows *rows);

/* custody_use.c */

/* Has logins and offline uses of a player ask first. */
void vx_custody_guard_uses(vx_custody *custody);
