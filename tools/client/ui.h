/* The voxeld client library: forms, HUD images and bars, particles, name tags and actions.
 *
 * Texts are UTF-8 in the language of `vx_client_def.language`, never markup. Pointers last until
 * the next update. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Forms ---- */

/* Skip an element of another kind. */
typedef enum vx_element_kind {
    VX_ELEMENT_TEXT,   /* label, which may have several lines */
    VX_ELEMENT_BUTTON, /* label, disabled, and perhaps item, count and wear */
    VX_ELEMENT_FIELD,  /* label, text, max, lines */
    VX_ELEMENT_CHOICE, /* label, options, option_count, value (the index of one) */
    VX_ELEMENT_TOGGLE, /* label, value (0 or 1) */
    VX_ELEMENT_SLOTS,  /* label, columns, inventory */
    VX_ELEMENT_BAR,    /* label, fraction, colour */
    VX_ELEMENT_ITEM,   /* item, count, wear */
} vx_element_kind;

/* No string is NULL. */
typedef struct vx_client_element {
    vx_element_kind kind;
    bool beside; /* it is in the same row as the one before; otherwise it begins a row */
    bool disabled;
    const char *name, *label, *text;
    const char *const *options;
    uint32_t option_count, value;
    uint32_t max, lines; /* the most characters, and lines, that `text` may have */
    uint32_t columns;
    uint32_t inventory; /* its handle */
    float fraction;     /* 0 to 1 */
    uint32_t colour;    /* 0xRRGGBB */
    const char *item;   /* an identifier, or empty */
    uint32_t count, wear;
} vx_client_element;

typedef struct vx_client_form {
    uint32_t number; /* differs for each form */
    const char *title;
    const vx_client_element *elements;
    size_t count;
    bool has_slots; /* show the player's own inventory with it */
} vx_client_form;

/* False while none is open. */
bool vx_client_get_form(const vx_client *client, vx_client_form *form);
/* These two keep what the player has entered in the element at `index`, until a button is pressed.
 * They fail, and change nothing, for what the server would refuse. The first is for a field, and
 * frees its earlier `text`; the second is for a choice or a toggle. */
int vx_client_fill_text(vx_client *client, size_t index, const char *text);
int vx_client_fill_value(vx_client *client, size_t index, uint32_t value);
/* A request: answers the form with the button at `index`. If it is accepted, the form has been
 * closed or replaced by then. */
int vx_client_press(vx_client *client, size_t index, uint32_t *request);
/* Does nothing while none is open. */
void vx_client_close_form(vx_client *client);

/* ---- HUD images and bars ---- */

typedef enum vx_graphic_kind { VX_GRAPHIC_IMAGE = 1, VX_GRAPHIC_BAR } vx_graphic_kind;

/* Stack those of one anchor in this order, together with its texts. */
typedef struct vx_client_graphic {
    vx_graphic_kind kind;
    const char *id;
    vx_hud_anchor anchor;
    const char *texture; /* the image, or a bar's icon, which may be empty */
    float scale;         /* of an image: pixels of the HUD for each of its own, 1/16 to 16 */
    const char *label;   /* this and the rest are a bar's */
    float fraction;      /* 0 to 1 */
    uint32_t colour;     /* 0xRRGGBB */
} vx_client_graphic;

/* In the order of their identifiers. Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_graphic(const vx_client *client, size_t *cursor, vx_client_graphic *graphic);
bool vx_client_find_graphic(const vx_client *client, const char *id, vx_client_graphic *graphic);

/* ---- Particles ---- */

/* Of VX_EVENT_PARTICLES. The host moves and draws them. Each starts at a random point within
 * `spread` of `position`, with `velocity` plus up to `speed` in a random direction. */
typedef struct vx_client_particles {
    double position[3];
    float velocity[3];
    uint32_t count;      /* 1 to 255 */
    uint32_t colour;     /* 0xRRGGBB; it tints the texture */
    const char *texture; /* empty for a plain square */
    float size, spread, speed, seconds;
    bool falls; /* the field pulls them */
} vx_client_particles;

/* ---- Name tags ---- */

typedef struct vx_client_name_tag {
    const char *text; /* one line */
    uint32_t colour;  /* 0xRRGGBB */
    float range;      /* show it up to this far away */
} vx_client_name_tag;

/* What to show above the actor: a mod's tag, or else a player's name. False for nothing. */
bool vx_client_get_name_tag(const vx_client *client, const vx_client_actor *actor,
                            vx_client_name_tag *tag);

/* ---- Actions ---- */

typedef struct vx_client_action {
    const char *id, *label;
    /* A suggestion: empty, "a" to "z", "0" to "9", "f1" to "f12", or "tab". Two may share one. */
    const char *key;
} vx_client_action;

/* Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_action(const vx_client *client, size_t *cursor, vx_client_action *action);
/* A request. */
int vx_client_act(vx_client *client, const char *id, uint32_t *request);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
