/* What the client holds of forms, HUD graphics, name tags and actions. */
#pragma once

#include "client/ui.h"
#include "core/array.h"
#include "core/map.h"
#include "proto/ui.h"

/* All zeroes is none. */
typedef struct vx_seen_form {
    uint32_t number;
    size_t expected; /* it is open once it has so many elements */
    char *title;
    VX_ARRAY(vx_client_element) elements; /* they own their strings */
} vx_seen_form;

/* All zeroes at the start. */
typedef struct vx_client_ui {
    vx_language language;
    vx_seen_form form;
    VX_ARRAY(vx_hud_graphic_packet) graphics; /* by identifier */
    vx_map name_tags;                         /* of vx_name_tag_packet, by actor */
    VX_ARRAY(vx_action_packet) actions;
    size_t actions_expected;
} vx_client_ui;

/* forms.c */
void vx_seen_form_free(vx_seen_form *form);
vx_err vx_client_on_form(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_form_element(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_form_closed(vx_client *client, const vx_packet *packet);

/* overlays.c */
void vx_client_ui_free(vx_client_ui *ui);
vx_err vx_client_on_hud_graphic(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_particles(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_name_tag(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_name_tag_gone(vx_client *client, const vx_packet *packet);

/* actions.c */
vx_err vx_client_on_actions(vx_client *client, const vx_packet *packet);
vx_err vx_client_on_action(vx_client *client, const vx_packet *packet);

#define VX_CLIENT_UI_RULES                                           \
    [VX_PACKET_FORM] = {vx_client_on_form, false},                   \
    [VX_PACKET_FORM_ELEMENT] = {vx_client_on_form_element, false},   \
    [VX_PACKET_FORM_CLOSED] = {vx_client_on_form_closed, false},     \
    [VX_PACKET_HUD_GRAPHIC] = {vx_client_on_hud_graphic, false},     \
    [VX_PACKET_PARTICLES] = {vx_client_on_particles, false},         \
    [VX_PACKET_NAME_TAG] = {vx_client_on_name_tag, false},           \
    [VX_PACKET_NAME_TAG_GONE] = {vx_client_on_name_tag_gone, false}, \
    [VX_PACKET_ACTIONS] = {vx_client_on_actions, false},             \
    [VX_PACKET_ACTION] = {vx_client_on_action, false}
