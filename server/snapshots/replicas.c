#include "server/snapshots/replicas.h"

void vx_replicas_free(vx_replicas *replicas) {
    vx_array_free(&replicas->by_handle);
}

void vx_snapshot_scratch_free(vx_snapshot_scratch *scratch) {
    vx_array_free(&scratch->marks);
    vx_array_free(&scratch->newcomers);
    vx_writer_free(&scratch->state);
}
