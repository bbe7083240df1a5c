/* The first byte of each key in VX_TABLE_CLUSTER, where parts keep records of their own too. */
#pragma once

typedef enum vx_cluster_key {
    VX_CLUSTER_KEY_STATE = 's',
    VX_CLUSTER_KEY_OUTBOX = 'o',
    VX_CLUSTER_KEY_CUSTODY = 'c',
    VX_CLUSTER_KEY_ACCOUNTS = 'a',
    VX_CLUSTER_KEY_TRANSFER = 't',
    VX_CLUSTER_KEY_SOCIAL = 'm'
} vx_cluster_key;
