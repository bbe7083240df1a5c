/* The form that each player has open, and the checks of their answer to it. */
#pragma once

#include "proto/ui.h"
#include "server/game/game.h"

enum {
    VX_MAX_FORM_BYTES = 32768,
    VX_FORM_REACH_MARGIN = 1, /* m, so that a step back does not close a form */
};

typedef struct vx_form_element {
    vx_form_element_packet packet; /* it owns `text`; `inventory` is 0 until the form opens */
    uint64_t inventory;            /* the id of the one that slots show */
    vx_access access;
    uint32_t changed_in; /* a revision of the form */
} vx_form_element;

/* What a player has entered in one element. */
typedef struct vx_form_value {
    vx_bytes text;
    uint32_t number;
} vx_form_value;

typedef struct vx_form vx_form;

/* Who opened a form. Unless it fails to open, it ends in one call of `answered` or of `closed`, and
 * is freed after that. */
typedef struct vx_form_host {
    /* A failure refuses the answer, and leaves the form open. */
    vx_err (*may_answer)(const vx_form *form);
    /* `values` has an entry for each element. */
    vx_err (*answered)(const vx_form *form, size_t button, const vx_form_value *values);
    /* It may run a mod only if `leaving` is set: the last moment at which the player is there. */
    void (*closed)(const vx_form *form, bool leaving);
} vx_form_host;

typedef enum vx_form_place { VX_FORM_ANYWHERE, VX_FORM_AT_BLOCK, VX_FORM_AT_ACTOR } vx_form_place;

struct vx_form {
    char title[VX_MAX_LABEL + 1];
    VX_ARRAY(vx_form_element) elements;
    vx_form_place place;
    vx_ivec3 at; /* in the player's world */
    vx_actor_ref actor;
    const vx_form_host *host;
    void *user;

    /* Set when it opens. */
    vx_avatar *avatar;
    uint32_t number, revision;
    vx_block block; /* what is at `at` */
};

/* Those of all worlds. All zeroes at the start. */
typedef struct vx_forms {
    vx_map by_avatar; /* by its slot */
    uint64_t opened;
    VX_ARRAY(vx_form *) scratch;
} vx_forms;

/* For one that has not opened. */
void vx_form_destroy(vx_form *form);
/* Whether its names and its size are in order. */
vx_err vx_form_check(const vx_form *form);
/* Closes the player's form, and takes over this one. False, leaving it to the caller, if it would
 * have to close at once; the earlier one then stays if it can. */
bool vx_form_open(vx_forms *forms, vx_avatar *avatar, vx_form *form);
void vx_form_close(vx_forms *forms, vx_form *form, bool leaving);
/* The player's, if they have one. Call it before their avatar is destroyed. */
void vx_form_close_any(vx_forms *forms, const vx_avatar *avatar, bool leaving);

/* NULL if the player has none. */
static inline vx_form *vx_form_of(const vx_forms *forms, const vx_avatar *avatar) {
    return vx_map_get(&forms->by_avatar, vx_key_number(avatar->id.slot));
}

/* NULL if there is none of that name. */
vx_form_element *vx_form_find(const vx_form *form, const char *name);
/* Call it after changing an element of an open form. */
void vx_form_note_change(vx_form *form, vx_form_element *element);

/* The message of a refusal is for the player. */
vx_err vx_form_answer(vx_forms *forms, vx_avatar *avatar, const vx_form_answer_packet *answer);

/* Closes those whose player has died or is out of reach, or whose subject is gone. */
void vx_forms_step(vx_forms *forms);
/* They must all have closed. */
void vx_forms_free(vx_forms *forms);
