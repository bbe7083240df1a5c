/* The core's own records in VX_TABLE_CLUSTER. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/cluster/record_keys.h"

enum { VX_OPERATION_NAME_SIZE = 64, VX_OUTBOX_KEY_SIZE = 9 };

/* All zeroes for a server that has never joined. */
typedef struct vx_cluster_record {
    uint64_t posted, applied, applied_run;
    uint64_t key_start;  /* eight bytes of the server's key, under which the database has those */
    uint64_t generation; /* of the database */
    uint64_t accepts;    /* the database's count when its restore was noticed */
    unsigned restores;   /* not yet accepted */
    unsigned unsettled;  /* those of which the database has not yet been told */
} vx_cluster_record;

void vx_cluster_record_write(vx_writer *out, const vx_cluster_record *record);
vx_err vx_cluster_record_read(vx_bytes value, vx_cluster_record *record);

typedef struct vx_outbox_record {
    uint64_t number, run;
    char kind[VX_OPERATION_NAME_SIZE];
    vx_bytes params;
} vx_outbox_record;

/* Returns `key`. */
vx_bytes vx_outbox_key(uint64_t number, uint8_t key[VX_OUTBOX_KEY_SIZE]);
void vx_outbox_record_write(vx_writer *out, uint64_t run, const char *kind, vx_bytes params);
vx_err vx_outbox_record_read(const vx_record *stored, vx_outbox_record *record);

/* For any record of the table. */
vx_err vx_cluster_record_check(const vx_record *record);
