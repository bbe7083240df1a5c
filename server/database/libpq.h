/* libpq brings two dozen libraries with it, so only a server that has a database loads it. */
#pragma once

#include <libpq-fe.h>

#include "core/memory.h"

/* clang-format off */
#define VX_LIBPQ_FUNCTIONS(X) \
    X(clear) X(connectdbParams) X(conninfoFree) X(conninfoParse) X(consumeInput) \
    X(enterPipelineMode) X(errorMessage) X(exitPipelineMode) X(finish) X(flush) X(freemem) \
    X(ftype) X(getResult) X(getisnull) X(getlength) X(getvalue) X(isBusy) X(nfields) \
    X(notifies) X(ntuples) X(pipelineSync) X(resultErrorField) X(resultErrorMessage) X(resultStatus) \
    X(sendPrepare) X(sendQuery) X(sendQueryPrepared) X(serverVersion) X(setNoticeProcessor) \
    X(setnonblocking) X(socket) X(status)
/* clang-format on */

typedef struct vx_libpq {
#define VX_LIBPQ_MEMBER(name) __typeof__(PQ##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    VX_LIBPQ_FUNCTIONS(VX_LIBPQ_MEMBER)
#undef VX_LIBPQ_MEMBER
} vx_libpq;

/* It stays loaded. */
vx_err vx_libpq_load(vx_libpq *pq);
