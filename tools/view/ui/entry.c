#include "view/ui/entry.h"

#include <SDL_clipboard.h>
#include <glib.h>

#include "core/text.h"

static bool has_room_for_a_line(const vx_entry *entry) {
    int lines = 1;
    for (const char *at = entry->text; *at; at++)
        lines += *at == '\n';
    return lines < entry->max_lines;
}

void vx_entry_type(vx_entry *entry, const char *text) {
    size_t size = strlen(entry->text), characters = (size_t)g_utf8_strlen(entry->text, -1);
    char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        char one[8] = {0};
        g_unichar_to_utf8(g_utf8_get_char(at), one);
        if (*one == '\n' ? !has_room_for_a_line(entry) : !vx_text_is_printable(one))
            vx_text_copy(one, sizeof one, " ");
        const size_t length = strlen(one);
        if (size + length > VX_MIN(entry->max_bytes, (size_t)VX_MAX_ENTRY) ||
            characters++ == entry->max_characters)
            break;
        char *caret = entry->text + entry->caret;
        memmove(caret + length, caret, size - entry->caret + 1);
        for (size_t i = 0; i < length; i++)
            caret[i] = one[i];
        size += length;
        entry->caret += length;
    }
    g_free(valid);
}

/* The place one character or one word from the caret. */
static size_t step_from_caret(const vx_entry *entry, bool forward, bool by_word) {
    const char *text = entry->text, *at = text + entry->caret;
    if (forward && *at)
        do
            at = g_utf8_next_char(at);
        while (by_word && *at && *at != ' ');
    else if (!forward && at > text)
        do
            at = g_utf8_prev_char(at);
        while (by_word && at > text && at[-1] != ' ');
    return (size_t)(at - text);
}

bool vx_entry_key(vx_entry *entry, SDL_Keycode key, bool ctrl) {
    if (key == SDLK_LEFT || key == SDLK_RIGHT) {
        entry->caret = step_from_caret(entry, key == SDLK_RIGHT, ctrl);
    } else if (key == SDLK_HOME || key == SDLK_END) {
        entry->caret = key == SDLK_HOME ? 0 : strlen(entry->text);
    } else if (key == SDLK_BACKSPACE || key == SDLK_DELETE) {
        const size_t other = step_from_caret(entry, key == SDLK_DELETE, ctrl);
        const char *rest = entry->text + VX_MAX(other, entry->caret);
        entry->caret = VX_MIN(other, entry->caret);
        memmove(entry->text + entry->caret, rest, strlen(rest) + 1);
    } else if (key == SDLK_v && ctrl) {
        char *pasted = SDL_GetClipboardText();
        vx_entry_type(entry, pasted);
        SDL_free(pasted);
    } else {
        return false;
    }
    return true;
}

static vx_text_style style_of(const vx_entry *entry, const vx_painter *paint, vx_rect rect) {
    return (vx_text_style){paint->size, .width = entry->max_lines > 1 ? rect.width : 0};
}

/* The text's top left corner, moved so that the caret is in the rectangle. */
static vx_rect scroll_to(const vx_painter *paint, vx_rect rect, const char *text,
                         vx_text_style style, size_t index, vx_rect *caret) {
    int x, y;
    vx_font_caret(paint->font, text, style, index, &x, &y);
    rect.x -= VX_MAX(x + paint->scale - rect.width, 0);
    rect.y -= VX_MAX(y + paint->line - rect.height, 0);
    *caret = (vx_rect){rect.x + x, rect.y + y, (paint->scale + 1) / 2, paint->line};
    return rect;
}

void vx_entry_point(vx_entry *entry, const vx_painter *paint, vx_rect rect, int x, int y) {
    const vx_text_style style = style_of(entry, paint, rect);
    vx_rect caret, origin = scroll_to(paint, rect, entry->text, style, entry->caret, &caret);
    entry->caret = vx_font_index_at(paint->font, entry->text, style, x - origin.x, y - origin.y);
}

vx_rect vx_entry_draw(const vx_entry *entry, vx_painter *paint, vx_rect rect,
                      const char *composing) {
    const char *added = composing && g_utf8_validate(composing, -1, NULL) ? composing : "";
    char *text =
        vx_format("%.*s%s%s", (int)entry->caret, entry->text, added, entry->text + entry->caret);
    const vx_text_style style = style_of(entry, paint, rect);
    const vx_rect outer = paint->clip;
    vx_rect caret = {0}, origin = rect;
    if (composing)
        origin = scroll_to(paint, rect, text, style, entry->caret + strlen(added), &caret);
    paint->clip = vx_rect_overlap(outer, vx_rect_inset(rect, -paint->scale));
    vx_paint_text(paint, origin.x, origin.y, (vx_label){text, .width = style.width});
    vx_paint_box(paint, caret, VX_GOLD);
    paint->clip = outer;
    free(text);
    return caret;
}
