#include "view/screens/inventory.h"

#include "view/hud/stack.h"
#include "view/ui/widgets.h"

#define GHOST 0x70363b4au
#define MISSING 0x70c03028u

enum { GRID_SIDE = 3, BOOK_COLUMNS = 6, LEAST_BOOK_COLUMNS = 4, BOOK_ROWS = 4 };

static bool is_empty(const vx_client *client, const vx_client_inventory *inventory) {
    vx_client_stack stack;
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        if (vx_client_slot(client, inventory->handle, slot, &stack))
            return false;
    return true;
}

void vx_inventory_screen_clear_grid(vx_slots *slots) {
    vx_client_stack stack;
    for (uint32_t slot = 0; slot < GRID_SIDE * GRID_SIDE; slot++)
        if (vx_client_slot(slots->client, VX_CLIENT_GRID, slot, &stack))
            vx_slots_report(slots,
                            vx_client_move_item(slots->client, VX_CLIENT_GRID, slot, VX_CLIENT_MAIN,
                                                VX_CLIENT_ANY_SLOT, 0, NULL));
}

/* The recipe, faintly, in the empty grid; red where the player lacks something. */
static void draw_pattern(vx_slots *slots, const vx_client_recipe *recipe, int x, int y) {
    vx_ui *ui = slots->ui;
    const int side = vx_slots_side(slots), width = recipe->width ? (int)recipe->width : GRID_SIDE;
    for (unsigned i = 0; i < recipe->need_count && !ui->paint.dry; i++) {
        if (!*recipe->needs[i])
            continue;
        const vx_rect square =
            vx_slots_square(slots, x + (int)i % width * side, y + (int)i / width * side);
        const vx_shown_stack stack = {vx_book_example(slots->client, recipe->needs[i]), .count = 1};
        vx_stack_draw(slots->artwork, &ui->paint, square, stack);
        vx_paint_box(&ui->paint, square, vx_book_lacks(slots->client, recipe, i) ? MISSING : GHOST);
        if (vx_rect_holds(vx_rect_overlap(square, ui->paint.clip), ui->x, ui->y))
            vx_ui_tip(ui, vx_copy_string(vx_stack_name(slots->client, stack.item)));
    }
}

/* The result, and the buttons that make it. `recipe` may be NULL. */
static void run_result(vx_slots *slots, const vx_client_recipe *recipe, bool from_grid,
                       vx_rect room) {
    vx_ui *ui = slots->ui;
    const int side = vx_slots_side(slots), gap = VX_GAP * ui->paint.scale;
    const bool possible = recipe && vx_client_can_craft(slots->client, recipe->id, from_grid, 1);
    vx_paint_text_in(&ui->paint, (vx_rect){room.x, room.y + side, side, side},
                     (vx_label){"→", possible ? VX_GOLD : VX_DIM, .size = 3 * ui->paint.size / 2,
                                .align = VX_ALIGN_CENTRE});
    const vx_rect square = vx_slots_square(slots, room.x + side, room.y + side);
    const vx_widget result = vx_ui_plate(ui, square, possible);
    vx_ui_name(ui, "result");
    if (recipe) {
        const vx_shown_stack made = {recipe->makes, .count = recipe->count};
        vx_ui_name(ui, "result %s", recipe->makes);
        vx_stack_draw(slots->artwork, &ui->paint, square, made);
        if (result.hot)
            vx_ui_tip(ui, vx_stack_describe(slots->client, made));
    }
    const int height = vx_ui_row_height(ui), indent = 2 * side + 2 * gap;
    vx_rect button = {room.x + indent, square.y + (square.height - gap) / 2 - height,
                      room.width - indent - ui->paint.scale, height};
    const bool once = vx_ui_button(ui, button, "Craft", possible) || result.button;
    button.y += height + gap;
    const bool all = vx_ui_button(ui, button, "Craft all", possible) || (once && ui->shift);
    if (recipe && (once || all))
        vx_slots_report(slots, vx_client_craft(slots->client, recipe->id, from_grid,
                                               all ? VX_CLIENT_MAX_CRAFT_TIMES : 1, NULL));
}

/* What lies in the grid counts. While it is empty, the book's recipe takes from the inventory. */
static int run_crafting(vx_inventory_screen *screen, vx_slots *slots, vx_rect room) {
    vx_client_inventory grid;
    vx_client_recipe recipe;
    if (!vx_client_get_inventory(slots->client, VX_CLIENT_GRID, &grid))
        return room.y;
    const int bottom = vx_slots_run(slots, &grid, GRID_SIDE, room.x, room.y);
    const bool from_grid = !is_empty(slots->client, &grid);
    const bool has_recipe = from_grid ? vx_client_grid_recipe(slots->client, &recipe)
                                      : vx_book_chosen(&screen->book, slots->client, &recipe);
    if (has_recipe && !from_grid)
        draw_pattern(slots, &recipe, room.x, room.y);
    const int indent = GRID_SIDE * vx_slots_side(slots);
    run_result(slots, has_recipe ? &recipe : NULL, from_grid,
               (vx_rect){room.x + indent, room.y, .width = room.width - indent});
    return bottom;
}

bool vx_inventory_screen_run(vx_inventory_screen *screen, vx_slots *slots) {
    vx_ui *ui = slots->ui;
    const int side = vx_slots_side(slots), gap = VX_GAP * ui->paint.scale;
    const int own_width = VX_CLIENT_HOTBAR * side;
    const int columns = VX_MIN((vx_ui_panel_room(ui) - own_width - 3 * gap) / side, BOOK_COLUMNS);
    const int book_width = columns >= LEAST_BOOK_COLUMNS ? columns * side + gap : 0;
    const vx_rect room = vx_ui_panel_begin(ui, &screen->scroll, "Crafting",
                                           own_width + (book_width ? 2 * gap + book_width : 0));
    vx_rect part = {room.x, room.y, .width = VX_MIN(own_width, room.width)};
    part.y = run_crafting(screen, slots, part) + gap;
    const int own_bottom = vx_slots_run_own(slots, part);
    part.y = own_bottom + 2 * gap;
    if (book_width)
        part = (vx_rect){room.x + room.width - book_width, room.y, .width = book_width};
    const vx_id before = screen->book.chosen;
    const int book_bottom = vx_book_run(&screen->book, slots, part, BOOK_ROWS);
    if (strcmp(before.text, screen->book.chosen.text) != 0)
        vx_inventory_screen_clear_grid(slots); /* so that the grid can show the new recipe */
    const bool closed = vx_ui_panel_end(ui, &screen->scroll, VX_MAX(own_bottom, book_bottom));
    vx_slots_end(slots, vx_ui_panel_is_hot(ui, &screen->scroll));
    return closed;
}
