#include "world/components/contacts.h"

enum {
    MAX_COMPARED = 12,       /* for one box in one cell */
    MAX_FILINGS = 5 * 5 * 5, /* of the largest body */
    PLACE_SHIFT = 16,
    BEGINS_SHIFT = 29,
    ALL_AXES = 7,
};

/* One box in one cell. */
typedef struct vx_contact_filing {
    uint32_t key;   /* a hash of the cell */
    uint32_t older; /* the filing before it with the same place in `newest`, or 0 */
    uint32_t box;
    /* From the low bits up: a bit for each box that it overlaps, of those before it in the cell;
     * the cell, counted from the box's first, in 3 bits for each axis; and a bit for each axis
     * along which that is 0. */
    uint32_t marks;
} filing;

/* The next comparison of one filing. */
typedef struct vx_contact_trial {
    uint32_t own, other, compared;
} trial;

static inline uint32_t key_of(int32_t x, int32_t y, int32_t z) {
    return (uint32_t)x * 0xd1b54a33u + (uint32_t)y * 0xabc98389u + (uint32_t)z * 0x8cb92ba7u;
}

/* `first` has the key of the box's first cell, and its number. One sum and one store make it. */
static inline void put_filing(filing *to, vx_u4 first, int x, int y, int z) {
    const uint32_t begins = (x == 0) | (y == 0) << 1 | (z == 0) << 2;
    const uint32_t marks = (uint32_t)(x | y << 3 | z << 6) << PLACE_SHIFT | begins << BEGINS_SHIFT;
    const vx_u4 lanes = first + (vx_u4){key_of(x, y, z), 0, 0, marks};
    memcpy(to, &lanes, sizeof *to);
}

static inline unsigned met_of(const filing *filed) {
    return filed->marks & ((1u << MAX_COMPARED) - 1);
}

/* Returns the end of what it wrote. It may write one more. */
static inline filing *file_box(filing *end, const vx_contact_box *box, uint32_t number) {
    const vx_u4 within = box->low & ((1u << VX_CONTACT_CELL_BITS) - 1);
    const vx_i4 more = (vx_i4)((within + (box->high - box->low)) >> VX_CONTACT_CELL_BITS);
    const vx_u4 first = {key_of(box->cell.x, box->cell.y, box->cell.z), 0, number, 0};
    if (vx_i4_any(more, ~1)) {
        for (int z = 0; z <= more[2]; z++)
            for (int y = 0; y <= more[1]; y++)
                for (int x = 0; x <= more[0]; x++)
                    put_filing(end++, first, x, y, z);
        return end;
    }
    /* By the axes along which it reaches a second cell: a bit for each of the eight that it is in.
     */
    static const uint8_t corners[8] = {0x01, 0x03, 0x05, 0x0f, 0x11, 0x33, 0x55, 0xff};
    const unsigned wanted = corners[more[0] | more[1] << 1 | more[2] << 2];
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        put_filing(end, first, corner & 1, corner >> 1 & 1, corner >> 2);
        end += wanted >> corner & 1;
    }
    return end;
}

/* In a packed cell a box meets only those filed just before it, so the order is then varied.
 * These are primes above any number of actors: each reaches every box once. */
static size_t stride(const vx_contacts *contacts, uint64_t tick) {
    static const uint32_t primes[] = {2654435761u, 2246822519u, 3266489917u, 668265263u,
                                      374761393u,  1000000007u, 2147483647u};
    return contacts->packed ? primes[tick % VX_COUNT(primes)] % contacts->listed.count : 1;
}

static void file_boxes(vx_contacts *contacts, uint64_t tick) {
    const size_t count = contacts->listed.count, step = stride(contacts, tick);
    const vx_contact_box *boxes = contacts->boxes.items;
    const uint32_t *listed = contacts->listed.items;
    size_t used = 1; /* 0 is none */
    for (size_t done = 0, index = 0; done < count;) {
        vx_array_reserve(&contacts->filings, used + (size_t)2 * MAX_FILINGS);
        filing *end = contacts->filings.items + used;
        const filing *full = contacts->filings.items + contacts->filings.capacity - MAX_FILINGS;
        for (; done < count && end < full; done++) {
            end = file_box(end, &boxes[listed[index]], listed[index]);
            index += step;
            index -= index >= count ? count : 0;
        }
        used = (size_t)(end - contacts->filings.items);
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
        const unsigned meet = (same_cell ^ too_many) &
                              ((own->marks | other->marks) >> BEGINS_SHIFT == ALL_AXES) &
                              overlap(&boxes[own->box], &boxes[other->box]);
        own->marks |= meet << now.compared;
        packed |= too_many;
        *kept = (trial){now.own, other->older, now.compared + same_cell};
        kept += (other->older != 0) & !too_many;
    }
    contacts->packed |= packed;
    contacts->trials.count = (size_t)(kept - contacts->trials.items);
}

static vx_i4 cell_of(const vx_contacts *contacts, const filing *filed) {
    const int32_t place = (int32_t)(filed->marks >> PLACE_SHIFT);
    return vx_i4_of(contacts->boxes.items[filed->box].cell) +
           ((vx_i4){place, place >> 3, place >> 6} & 7);
}

static void add_pairs(vx_contacts *contacts, const filing *own) {
    const filing *filings = contacts->filings.items, *other = own;
    for (unsigned met = met_of(own); met;) {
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
        end += met_of(&filings[i]) != 0;
    }
    for (const uint32_t *each = contacts->meeting.items; each < end; each++)
        add_pairs(contacts, &filings[*each]);
}

void vx_contacts_find(vx_contacts *contacts, uint64_t tick) {
    contacts->pairs.count = 0;
    if (contacts->listed.count < 2)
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
    vx_array_free(&contacts->listed);
    vx_array_free(&contacts->pairs);
    vx_array_free(&contacts->filings);
    vx_array_free(&contacts->newest);
    vx_array_free(&contacts->trials);
    vx_array_free(&contacts->meeting);
}
