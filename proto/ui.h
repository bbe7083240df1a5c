/* The rules of forms, languages and particles that the server and its clients both apply. */
#pragma once

#include "proto/packets.h"

/* The numbers are sent. */
typedef enum vx_form_kind {
    VX_FORM_TEXT,
    VX_FORM_BUTTON,
    VX_FORM_FIELD,
    VX_FORM_CHOICE,
    VX_FORM_TOGGLE,
    VX_FORM_SLOTS,
    VX_FORM_BAR,
    VX_FORM_ITEM,
    VX_FORM_KINDS
} vx_form_kind;

enum { VX_HUD_NOTHING, VX_HUD_IMAGE, VX_HUD_BAR };

/* One more than its line feeds. The options of a choice are lines too. */
uint32_t vx_count_lines(vx_bytes text);
/* Whether a field with these limits may hold the bytes: printable UTF-8, with line feeds. */
vx_err vx_check_field_text(vx_bytes text, uint32_t max_characters, uint32_t max_lines);
vx_err vx_check_particles(const vx_particles_packet *particles);
/* Whether an action may suggest it. */
bool vx_is_key_name(const char *key);

/* Such as "pt-BR". Empty for none. */
typedef struct vx_language {
    char tag[VX_MAX_LANGUAGE + 1];
} vx_language;

/* Takes any letter case, and the form of LANG, such as pt_BR.UTF-8. A failure leaves it empty. */
vx_err vx_language_parse(const char *text, vx_language *language);
/* Drops the last part: pt-BR becomes pt, and that becomes none. */
void vx_language_widen(vx_language *language);
