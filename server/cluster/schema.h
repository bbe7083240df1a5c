/* The files of the folder `schema`, in the order of their names. The build defines these. */
#pragma once

#include "server/database/migrations.h"

extern const vx_migration vx_cluster_schema[];
extern const size_t vx_cluster_schema_count;
