#include "world/components/contacts.h"

enum {
    MAX_COMPARED = 12, /* for one box in one cell */
    MAX_SPAN = 5,      /* cells along an axis, of the largest body */
    ALL_AXES = 7,
};

/* One box in one cell. */
typedef struct vx_contact_filing {
    uint32_t key;   /* a hash of the cell */
    uint32_t older; /* the filing before it with the same place in `newest`, or 0 */
    uint32_t box : 29;
    uint32_t begins : 3; /* a bit for each axis along which this is the box's first cell */
    uint16_t place;      /* the cell, counted from the box's first: 3 bits for each axis */
    uint16_t met;        /* a bit for each box that it overlaps, of those before it in the cell */
} filing;

/* The next comparison of one filing. */
typedef struct vx_contact_trial {
    uint32_t own, other, compared;
} trial;

static inline uint64_t cell_sum(int32_t x, int32_t y, int32_t z) {
    return (uint64_t)x * 0x9e3779b97f4a7c15u + (uint64_t)y * 0xc2b2ae3d27d4eb4fu +
           (uint64_t)z * 0xd6e8feb86659fd93u;
}

static inline filing filing_at(uint64_t first_sum, uint32_t box, int x, int y, int z) {
    return (filing){.key = (uint32_t)((first_sum + cell_sum(x, y, z)) >> 32),
                    .box = box & 0x1fffffff,
                    .begins = ((x == 0) | (y == 0) << 1 | (z == 0) << 2) & ALL_AXES,
                    .place = (uint16_t)(x | y << 3 | z << 6)};
}

/* Returns the end of what it wrote. It may write one more. */
static inline filing *file_box(filing *end, const vx_contact_box *box, uint32_t number) {
    const vx_u4 within = box->low & ((1u << VX_CONTACT_CELL_BITS) - 1);
    const vx_i4 more = (vx_i4)((within + (box->high - box->low)) >> VX_CONTACT_CELL_BITS);
    const uint64_t sum = cell_sum(box->cell.x, box->cell.y, box->cell.z);
    if (vx_i4_any(more, ~1)) {
        for (int z = 0; z <= more[2]; z++)
            for (int y = 0; y <= more[1]; y++)
                for (int x = 0; x <= more[0]; x++)
                    *end++ = filing_at(sum, number, x, y, z);
        return end;
    }
    /* By the axes along which it reaches a second cell: a bit for each of the eight that it is in.
     */
    static const uint8_t corners[8] = {0x01, 0x03, 0x05, 0x0f, 0x11, 0x33, 0x55, 0xff};
    const unsigned wanted = corners[more[0] | more[1] << 1 | more[2] << 2];
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        *end = filing_at(sum, number, corner & 1, corner >> 1 & 1, corner >> 2);
        end += wanted >> corner & 1;
    }
    return end;
}

/* In a packed cell a box meets only those filed just before it, so the order is then varied.
 * These are primes above any number of actors: each reaches every box once. */
static size_t stride(const vx_contacts *contacts, uint64_t tick) {
    static const uint32_t primes[] = {2654435761u, 2246822519u, 3266489917u, 668265263u,
                                      374761393u,  1000000007u, 2147483647u};
    return contacts->packed ? primes[tick % VX_COUNT(primes)] % contacts->boxes.count : 1;
}

static void file_boxes(vx_contacts *contacts, uint64_t tick) {
    const size_t count = contacts->boxes.count, step = stride(contacts, tick);
    size_t used = 1; /* 0 is none */
    for (size_t done = 0, index = 0; done < count; done++) {
        vx_array_reserve(&contacts->filings, used + MAX_SPAN * MAX_SPAN * MAX_SPAN);
        filing *filings = contacts->filings.items;
        used = (size_t)(file_box(filings + used, &contacts->boxes.items[index], (uint32_t)index) -
                        filings);
        index += step;
        index -= index >= count ? count : 0;
    }
    contacts->filings.count = used;
}

/* Chains the filings, and starts a trial for each that is not the first of its chain. */
static void link_filings(vx_contacts *contacts) {
    const size_t count = contacts->filings.count, places = 3 * count;
    vx_array_reserve(&contacts->newest, places);
    vx_array_reserve(&contacts->trials, count);
    uint32_t *newest = memset(contacts->newest.items, 0, places * sizeof *newest);
    filing *filings = contacts->filings.items;
    trial *end = contacts->trials.items;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *place = &newest[(uint64_t)filings[i].key * places >> 32];
        const uint32_t older = filings[i].older = *place;
        *place = i;
        *end = (trial){i, older, 0};
        end += older != 0;
    }
    contacts->trials.count = (size_t)(end - contacts->trials.items);
}

static inline bool overlap(const vx_contact_box *a, const vx_contact_box *b) {
    return !vx_i4_any((vx_i4)((a->high - b->low) | (b->high - a->low)), INT32_MIN);
}

/* Takes each trial one link further down its chain, and drops those that are at its end. */
static void compare_once(vx_contacts *contacts) {
    const vx_contact_box *boxes = contacts->boxes.items;
    filing *filings = contacts->filings.items;
    trial *kept = contacts->trials.items;
    const trial *end = kept + contacts->trials.count;
    unsigned packed = 0;
    for (const trial *each = kept; each < end; each++) {
        const trial now = *each;
        filing *own = &filings[now.own];
        const filing *other = &filings[now.other];
        const unsigned same_cell = own->key == other->key;
        const unsigned too_many = same_cell & (now.compared == MAX_COMPARED);
        /* A pair can meet in several cells. The one where their overlap begins deals with it. */
        const unsigned meet = (same_cell ^ too_many) & ((own->begins | other->begins) == ALL_AXES) &
                              overlap(&boxes[own->box], &boxes[other->box]);
        own->met |= (uint16_t)(meet << now.compared);
        packed |= too_many;
        *kept = (trial){now.own, other->older, now.compared + same_cell};
        kept += (other->older != 0) & !too_many;
    }
    contacts->packed |= packed;
    contacts->trials.count = (size_t)(kept - contacts->trials.items);
}

static vx_i4 cell_of(const vx_contacts *contacts, const filing *filed) {
    return vx_i4_of(contacts->boxes.items[filed->box].cell) +
           (vx_i4){filed->place & 7, filed->place >> 3 & 7, filed->place >> 6};
}

static void add_pairs(vx_contacts *contacts, const filing *own) {
    const filing *filings = contacts->filings.items, *other = own;
    for (unsigned met = own->met; met;) {
        other = &filings[other->older];
        if (other->key != own->key)
            continue;
        /* Two cells very rarely have the same key. */
        if (met & 1 && !vx_i4_any(cell_of(contacts, own) ^ cell_of(contacts, other), -1))
            vx_array_push(&contacts->pairs, (vx_contact){own->box, other->box});
        met >>= 1;
    }
}

static void list_pairs(vx_contacts *contacts) {
    const filing *filings = contacts->filings.items;
    const size_t count = contacts->filings.count;
    vx_array_reserve(&contacts->meeting, count);
    uint32_t *end = contacts->meeting.items;
    for (uint32_t i = 1; i < count; i++) {
        *end = i;
        end += filings[i].met != 0;
    }
    for (const uint32_t *each = contacts->meeting.items; each < end; each++)
        add_pairs(contacts, &filings[*each]);
}

void vx_contacts_find(vx_contacts *contacts, uint64_t tick) {
    contacts->pairs.count = 0;
    if (contacts->boxes.count < 2)
        return;
    file_boxes(contacts, tick);
    link_filings(contacts);
    contacts->packed = false;
    while (contacts->trials.count)
        compare_once(contacts);
    list_pairs(contacts);
}

void vx_contacts_free(vx_contacts *contacts) {
    vx_array_free(&contacts->boxes);
    vx_array_free(&contacts->pairs);
    vx_array_free(&contacts->filings);
    vx_array_free(&contacts->newest);
    vx_array_free(&contacts->trials);
    vx_array_free(&contacts->meeting);
}
