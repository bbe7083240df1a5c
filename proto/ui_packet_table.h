/* The packets of VX_FEATURE_UI. packet_table.h says how to read the rows. */
#pragma once

enum {
    VX_MAX_LANGUAGE = 35, /* lengths of text are in bytes, unless they say otherwise */
    VX_MAX_LABEL = 200,
    VX_MAX_FORM_ELEMENTS = 128,
    VX_MAX_ELEMENT_NAME = 32,
    VX_MAX_ELEMENT_TEXT = 8192,
    VX_MAX_FIELD_CHARACTERS = 1000,
    VX_MAX_FIELD_LINES = 16,
    VX_MAX_CHOICE_OPTIONS = 64,
    VX_MAX_SLOT_COLUMNS = 16,
    VX_MAX_ANSWER_BYTES = 4032,
    VX_MAX_HUD_GRAPHICS = 64,
    VX_MAX_HUD_SCALE = 16,
    VX_MAX_PARTICLES = 255,   /* in one packet */
    VX_MAX_PARTICLE_SIZE = 4, /* m */
    VX_MAX_PARTICLE_SPREAD = 16,
    VX_MAX_PARTICLE_SPEED = 100,
    VX_MAX_PARTICLE_SECONDS = 10,
    VX_MAX_NAME_TAGS = 1024, /* that a client holds */
    VX_NAME_TAG_RANGE = 32,  /* m; the default, and that of a player's own name */
    VX_MAX_NAME_TAG_RANGE = 64,
    VX_MAX_ACTIONS = 256,
    VX_MAX_KEY_NAME = 16,
};

/* clang-format off */
#define VX_UI_PACKETS(P) \
    P(FORM, form, 97, SERVER, MAIN, "Opens a form in place of any other. Show it once all its elements have come.") \
    P(FORM_ELEMENT, form_element, 98, SERVER, MAIN, "The next element of a form, or a new state of a text or a bar. Skip it unless that form is open.") \
    P(FORM_CLOSED, form_closed, 99, SERVER, MAIN, "The form has been answered or closed.") \
    P(FORM_ANSWER, form_answer, 100, CLIENT, MAIN, "Presses a button of the open form. The answer is a `verdict`.") \
    P(CLOSE_FORM, close_form, 101, CLIENT, MAIN, "The player has closed a form. It is ignored unless that form is open.") \
    P(HUD_GRAPHIC, hud_graphic, 102, SERVER, MAIN, "Shows, replaces or removes an image or a bar on the screen.") \
    P(PARTICLES, particles, 103, SERVER, STATE, "A burst of particles, for the client to move and draw.") \
    P(NAME_TAG, name_tag, 104, SERVER, MAIN, "What to show above an actor, in place of a player's name. It may come before `actor_enter`.") \
    P(NAME_TAG_GONE, name_tag_gone, 105, SERVER, MAIN, "A name tag has been removed, or is far away.") \
    P(ACTIONS, actions, 106, SERVER, MAIN, "Forget all actions. An `action` for each present one follows.") \
    P(ACTION, action, 107, SERVER, MAIN, "Something that a mod lets the player do with a key.") \
    P(ACT, act, 108, CLIENT, MAIN, "Performs an action. The answer is a `verdict`.")

#define VX_FIELDS_FORM(F) \
    F(U32, form, UINT32_MAX, "Its number, which is never 0.") \
    F(TEXT, title, VX_MAX_LABEL, "One line.") \
    F(U8, count, VX_MAX_FORM_ELEMENTS, "How many `form_element`s follow, in the order of their indices.")
#define VX_FIELDS_FORM_ELEMENT(F) \
    F(U32, form, UINT32_MAX, "The form's number.") \
    F(U8, index, VX_MAX_FORM_ELEMENTS - 1, "From 0.") \
    F(U8, kind, 255, "0 text, 1 button, 2 field, 3 choice, 4 toggle, 5 slots, 6 bar, 7 item. Count other kinds, and do not show them.") \
    F(BOOL, beside, 1, "It is in the row of the element before.") \
    F(TEXT, name, VX_MAX_ELEMENT_NAME, "The mod's name for it, or empty.") \
    F(TEXT, label, VX_MAX_NOTICE, "Lines, with a line feed between them.") \
    F(BLOB, text, VX_MAX_ELEMENT_TEXT, "UTF-8: a field's first content, or a choice's options with a line feed between them.") \
    F(U32, value, UINT32_MAX, "A choice's first option, a toggle's first state, or the count of `item`.") \
    F(U32, max, VX_MAX_FIELD_CHARACTERS, "The most code points in a field.") \
    F(U8, size, 255, "The most lines in a field, or the columns of slots.") \
    F(BOOL, disabled, 1, "The button cannot be pressed.") \
    F(F32, fraction, 0, "How full a bar is, from 0 to 1.") \
    F(U32, colour, 0xffffff, "A bar's, as in `hud`.") \
    F(TEXT, item, 95, "The identifier of the item that it shows, or empty.") \
    F(U32, wear, UINT32_MAX, "That item's.") \
    F(U32, inventory, UINT32_MAX, "The handle of the inventory that slots show. It may be opened just after this packet.")
#define VX_FIELDS_FORM_CLOSED(F) \
    F(U32, form, UINT32_MAX, "Its number.")
#define VX_FIELDS_FORM_ANSWER(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(U32, form, UINT32_MAX, "Its number.") \
    F(U8, button, 255, "The index of the button.") \
    F(BLOB, values, VX_MAX_ANSWER_BYTES, "For each input, by rising index: the index as a u8, then a string for a field, or a u8 for a choice or a toggle. One that is left out has its first value.")
#define VX_FIELDS_CLOSE_FORM VX_FIELDS_FORM_CLOSED
#define VX_FIELDS_HUD_GRAPHIC(F) \
    F(TEXT, id, 95, "`MOD:NAME`. It replaces an earlier image or bar of this identifier.") \
    F(U8, kind, 255, "0 removes it, 1 is an image, 2 is a bar. Treat others as 0.") \
    F(U8, anchor, 255, "As in `hud`.") \
    F(TEXT, texture, 95, "The image, or the icon of a bar, which may be empty.") \
    F(F32, amount, 0, "An image's scale, from 1/16 to 16; or how full a bar is, from 0 to 1.") \
    F(U32, colour, 0xffffff, "A bar's, as in `hud`.") \
    F(TEXT, label, VX_MAX_LABEL, "A bar's. One line.")
#define VX_FIELDS_PARTICLES(F) \
    F(IVEC3, chunk, 0, "The chunk in which they start.") \
    F(IVEC3, offset, 0, "Their centre within that chunk, in 1/65536 m.") \
    F(U8, count, VX_MAX_PARTICLES, "At least 1.") \
    F(U32, colour, 0xffffff, "As in `hud`. It tints the texture.") \
    F(TEXT, texture, 95, "Empty for a plain square.") \
    F(F32, size, 0, "0 to 4 m.") \
    F(F32, spread, 0, "0 to 16 m. Each starts at a random point this near the centre.") \
    F(VEC3, velocity, 0, "Of all, up to 100 m/s on each axis.") \
    F(F32, speed, 0, "0 to 100 m/s. Each gains up to this much, in a random direction.") \
    F(F32, seconds, 0, "0 to 10: how long they last.") \
    F(BOOL, falls, 1, "The field pulls them.")
#define VX_FIELDS_NAME_TAG(F) \
    F(U64, actor, INT64_MAX, "Its id.") \
    F(TEXT, text, VX_MAX_LABEL, "One line. If it is empty, show nothing.") \
    F(U32, colour, 0xffffff, "As in `hud`.") \
    F(U8, range, VX_MAX_NAME_TAG_RANGE, "Show it up to this many metres away.")
#define VX_FIELDS_NAME_TAG_GONE(F) \
    F(U64, actor, INT64_MAX, "Its id.")
#define VX_FIELDS_ACTIONS(F) \
    F(U32, count, VX_MAX_ACTIONS, "How many follow.")
#define VX_FIELDS_ACTION(F) \
    F(TEXT, id, 95, "`MOD:NAME`") \
    F(TEXT, label, VX_MAX_LABEL, "One line.") \
    F(TEXT, key, VX_MAX_KEY_NAME, "A suggestion: `a` to `z`, `0` to `9`, `f1` to `f12`, `tab`, or empty. Treat others as empty.")
#define VX_FIELDS_ACT(F) \
    F(U32, request, UINT32_MAX, "As in `place`.") \
    F(TEXT, id, 95, "From `action`.")
/* clang-format on */
