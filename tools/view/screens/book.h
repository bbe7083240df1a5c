/* The recipe book: all recipes, those that can be made first, and what the chosen one needs. */
#pragma once

#include "view/screens/slots.h"
#include "view/ui/entry.h"

typedef struct vx_book_entry {
    size_t cursor; /* from which vx_client_next_recipe gives it */
    enum {
        VX_BOOK_CAN_BE_MADE,
        VX_BOOK_LACKS_SOME,
        VX_BOOK_LACKS_ALL,
        VX_BOOK_MADE_ELSEWHERE
    } rank;
} vx_book_entry;

/* All zeroes is a new one. */
typedef struct vx_book {
    vx_entry search;
    vx_scroll scroll;
    vx_id chosen;
    VX_ARRAY(vx_book_entry) entries;
    uint64_t listed_for, ranked_for; /* digests of the search, and of the inventory */
    bool sorted;
} vx_book;

void vx_book_free(vx_book *book);
/* Empties the search, and lists the recipes anew. */
void vx_book_renew(vx_book *book);
/* Shows as many rows of recipes, and returns the row of pixels under it all. */
int vx_book_run(vx_book *book, vx_slots *slots, vx_rect room, int rows);
/* False if none is chosen. */
bool vx_book_chosen(const vx_book *book, const vx_client *client, vx_client_recipe *recipe);

/* An item that fills the need: if possible, one that the player has. */
const char *vx_book_example(const vx_client *client, const char *need);
/* Whether the player has too few for the need at `index` and its equals before it. */
bool vx_book_lacks(const vx_client *client, const vx_client_recipe *recipe, unsigned index);
