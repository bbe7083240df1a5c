#include "view/screens/book.h"

#include <glib.h>
#include <stdio.h>

#include "core/text.h"
#include "view/hud/stack.h"
#include "view/ui/widgets.h"

#define CAN_BE_MADE 0xff35583cu
#define FADED 0x80242834u
#define MISSING 0xffff8478u

enum { MAX_SEARCH = 64, LINE_SIZE = 256, NEEDS_LINES = 5 };

void vx_book_free(vx_book *book) {
    vx_array_free(&book->entries);
}

void vx_book_renew(vx_book *book) {
    book->search = (vx_entry){0};
    book->listed_for = 0;
}

/* How many of the needs before `end` are the same as that at `index`. */
static uint32_t equals_before(const vx_client_recipe *recipe, unsigned index, unsigned end) {
    uint32_t count = 0;
    for (unsigned i = 0; i < end; i++)
        count += strcmp(recipe->needs[i], recipe->needs[index]) == 0;
    return count;
}

bool vx_book_lacks(const vx_client *client, const vx_client_recipe *recipe, unsigned index) {
    return *recipe->needs[index] &&
           vx_client_count_items(client, VX_CLIENT_MAIN, recipe->needs[index]) <=
               equals_before(recipe, index, index);
}

const char *vx_book_example(const vx_client *client, const char *need) {
    vx_client_inventory own = {0};
    vx_client_stack stack;
    if (*need != '#')
        return need;
    vx_client_get_inventory(client, VX_CLIENT_MAIN, &own);
    for (uint32_t slot = 0; slot < own.size; slot++)
        if (vx_client_slot(client, VX_CLIENT_MAIN, slot, &stack) &&
            vx_client_item_is(client, stack.item.id, need))
            return stack.item.id;
    vx_client_item item;
    for (size_t cursor = 0; vx_client_next_item(client, &cursor, &item);)
        if (vx_client_item_is(client, item.id, need))
            return item.id;
    return need;
}

/* An identifier's last part, as words. Returns `out`. */
static const char *in_words(const char *id, char out[LINE_SIZE]) {
    vx_text_copy(out, LINE_SIZE, strchr(id, ':') ? strchr(id, ':') + 1 : id);
    return g_strdelimit(out, "_", ' ');
}

static int rank_of(const vx_client *client, const vx_client_recipe *recipe) {
    bool lacks = false, has = false;
    for (unsigned i = 0; i < recipe->need_count && !*recipe->kind; i++)
        if (*recipe->needs[i])
            *(vx_book_lacks(client, recipe, i) ? &lacks : &has) = true;
    return *recipe->kind                                                 ? VX_BOOK_MADE_ELSEWHERE
           : !has                                                        ? VX_BOOK_LACKS_ALL
           : lacks || !vx_client_can_craft(client, recipe->id, false, 1) ? VX_BOOK_LACKS_SOME
                                                                         : VX_BOOK_CAN_BE_MADE;
}

static int compare_entries(const void *first, const void *second) {
    const vx_book_entry *a = first, *b = second;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank
                              : (a->cursor > b->cursor) - (a->cursor < b->cursor);
}

static void list_entries(vx_book *book, const vx_client *client) {
    char *sought = g_utf8_casefold(book->search.text, -1);
    vx_client_recipe recipe;
    book->entries.count = 0;
    for (size_t cursor = 0, before = 0; vx_client_next_recipe(client, &cursor, &recipe);
         before = cursor) {
        char *name = g_utf8_casefold(vx_stack_name(client, recipe.makes), -1);
        if (strstr(name, sought))
            vx_array_push(&book->entries, (vx_book_entry){.cursor = before});
        g_free(name);
    }
    g_free(sought);
}

static uint64_t digest_of_inventory(const vx_client *client) {
    vx_client_inventory own = {0};
    vx_client_get_inventory(client, VX_CLIENT_MAIN, &own);
    vx_client_stack stack;
    uint64_t digest = 0;
    for (uint32_t slot = 0; slot < own.size; slot++)
        if (vx_client_slot(client, VX_CLIENT_MAIN, slot, &stack))
            digest = (digest ^ vx_key_string(stack.item.id).low) * 31 + stack.count;
    return digest;
}

/* They keep their places under the pointer, or a second click might make something else. */
static void update_entries(vx_book *book, const vx_client *client, bool under_pointer) {
    const uint64_t search = vx_key_string(book->search.text).low;
    const uint64_t inventory = digest_of_inventory(client);
    const bool is_new = search != book->listed_for;
    if (is_new)
        list_entries(book, client);
    if (is_new || inventory != book->ranked_for) {
        VX_EACH (entry, &book->entries) {
            vx_client_recipe recipe;
            size_t cursor = entry->cursor;
            if (vx_client_next_recipe(client, &cursor, &recipe))
                entry->rank = rank_of(client, &recipe);
        }
        book->sorted = false;
    }
    if (!book->sorted && book->entries.count && (is_new || !under_pointer)) {
        qsort(book->entries.items, book->entries.count, sizeof(vx_book_entry), compare_entries);
        book->sorted = true;
    }
    book->listed_for = search;
    book->ranked_for = inventory;
}

bool vx_book_chosen(const vx_book *book, const vx_client *client, vx_client_recipe *recipe) {
    for (size_t cursor = 0; *book->chosen.text && vx_client_next_recipe(client, &cursor, recipe);)
        if (strcmp(recipe->id, book->chosen.text) == 0)
            return true;
    return false;
}

static void run_entry(vx_book *book, vx_slots *slots, vx_book_entry entry, int x, int y) {
    vx_ui *ui = slots->ui;
    const vx_rect square = vx_slots_square(slots, x, y);
    const vx_widget widget = vx_ui_widget(ui, square);
    vx_client_recipe recipe;
    if ((!ui->sought && !widget.hot && vx_rect_overlap(square, ui->paint.clip).height <= 0) ||
        !vx_client_next_recipe(slots->client, &entry.cursor, &recipe))
        return;
    const bool possible = entry.rank == VX_BOOK_CAN_BE_MADE;
    vx_ui_name(ui, "recipe %s", recipe.makes);
    if (widget.button)
        vx_text_copy(book->chosen.text, sizeof book->chosen.text, recipe.id);
    if (widget.button && possible && (widget.button == SDL_BUTTON_RIGHT || ui->shift))
        vx_slots_report(slots, vx_client_craft(slots->client, recipe.id, false,
                                               ui->shift ? VX_CLIENT_MAX_CRAFT_TIMES : 1, NULL));
    const vx_shown_stack made = {recipe.makes, .count = recipe.count};
    vx_paint_box(&ui->paint, square, possible ? CAN_BE_MADE : VX_WELL);
    vx_stack_draw(slots->artwork, &ui->paint, square, made);
    if (!possible && !widget.hot)
        vx_paint_box(&ui->paint, square, FADED);
    if (widget.hot || strcmp(recipe.id, book->chosen.text) == 0)
        vx_paint_frame(&ui->paint, square, (ui->paint.scale + 1) / 2,
                       widget.hot ? VX_GOLD : VX_WHITE);
    if (widget.hot)
        vx_ui_tip(ui, vx_stack_describe(slots->client, made));
}

/* A name on the left, and on the right how many the player has of how many. */
static void draw_need(const vx_slots *slots, const vx_client_recipe *recipe, unsigned index,
                      vx_rect line) {
    vx_painter *paint = &slots->ui->paint;
    const char *need = recipe->needs[index];
    const uint32_t wanted = equals_before(recipe, index, recipe->need_count);
    const uint32_t had = vx_client_count_items(slots->client, VX_CLIENT_MAIN, need);
    char words[LINE_SIZE], counts[32];
    snprintf(counts, sizeof counts, "%u / %u", had, wanted);
    line.width -= vx_paint_text(paint, line.x + line.width, line.y,
                                (vx_label){counts, had < wanted ? MISSING : VX_GREEN,
                                           .align = VX_ALIGN_RIGHT})
                      .width +
                  VX_GAP * paint->scale;
    char *name = *need == '#' ? vx_format("Any %s", in_words(need, words))
                              : vx_copy_string(vx_stack_name(slots->client, need));
    vx_paint_text_in(paint, line, (vx_label){name, .colour = had < wanted ? MISSING : VX_GREY});
    free(name);
}

static int draw_needs(const vx_book *book, const vx_slots *slots, vx_rect room) {
    vx_painter *paint = &slots->ui->paint;
    vx_rect line = {room.x, room.y, room.width, paint->line};
    const int least = room.y + NEEDS_LINES * paint->line;
    vx_client_recipe recipe;
    if (!vx_book_chosen(book, slots->client, &recipe)) {
        const char *hint = book->entries.count ? "Choose a recipe to see what it needs. Green ones "
                                                 "can be made now."
                                               : "No recipes";
        vx_paint_text(paint, room.x, room.y, (vx_label){hint, VX_DIM, .width = room.width});
        return least;
    }
    vx_paint_text_in(paint, line, (vx_label){.text = vx_stack_name(slots->client, recipe.makes)});
    line.y += paint->line;
    if (*recipe.kind) {
        char words[LINE_SIZE];
        char *how = vx_format("Method: %s", in_words(recipe.kind, words));
        vx_paint_text_in(paint, line, (vx_label){how, .colour = VX_GOLD});
        free(how);
        line.y += paint->line;
    }
    for (unsigned i = 0; i < recipe.need_count; i++)
        if (*recipe.needs[i] && equals_before(&recipe, i, i) == 0) {
            draw_need(slots, &recipe, i, line);
            line.y += paint->line;
        }
    return VX_MAX(line.y, least);
}

int vx_book_run(vx_book *book, vx_slots *slots, vx_rect room, int rows) {
    vx_ui *ui = slots->ui;
    const int side = vx_slots_side(slots), gap = VX_GAP * ui->paint.scale;
    const int columns = VX_MAX((room.width - gap) / side, 1);
    book->search.max_bytes = book->search.max_characters = MAX_SEARCH;
    vx_ui_field(ui, (vx_rect){room.x, room.y, room.width, vx_ui_row_height(ui)}, &book->search,
                "Search recipes");
    vx_ui_name(ui, "search");
    const vx_rect view = {room.x, room.y + vx_ui_row_height(ui) + gap, room.width - gap,
                          rows * side};
    update_entries(book, slots->client, vx_rect_holds(view, ui->x, ui->y));
    const int top = vx_ui_scroll_begin(ui, &book->scroll, view), count = (int)book->entries.count;
    for (int i = 0; i < count; i++)
        run_entry(book, slots, book->entries.items[i], view.x + i % columns * side,
                  top + i / columns * side);
    vx_ui_scroll_end(ui, &book->scroll, top + (count + columns - 1) / columns * side);
    room.y = view.y + view.height + gap;
    return draw_needs(book, slots, room);
}
