/* The record which says that a player's records have belongings that the cluster has handed over.
 */
#pragma once

#include "server/cluster/cluster.h"

typedef struct vx_holding_record {
    vx_public_key key;
    char name[VX_MAX_NAME + 1];
    char group[VX_CLUSTER_NAME_SIZE];
    int64_t epoch;
    bool brought;
    vx_bytes rest; /* a bundle of what is not in use here */
} vx_holding_record;

vx_err vx_holding_record_key(vx_bytes stored, vx_public_key *key);
/* `rest` points into the stored record. */
vx_err vx_holding_record_read(const vx_record *stored, vx_holding_record *record);
void vx_holding_record_put(vx_store *store, const vx_holding_record *record);
void vx_holding_record_delete(vx_store *store, const vx_public_key *key);
