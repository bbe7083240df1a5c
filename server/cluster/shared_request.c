#include "server/cluster/shared_request.h"

#include <ctype.h>
#include <math.h>

bool vx_shared_number(const char *value, double *number) {
    if (!value || !(isdigit((uint8_t)*value) || *value == '-'))
        return false;
    *number = strtod(value, NULL);
    return isfinite(*number);
}

char *vx_shared_number_text(double number) {
    return vx_format("%.17g", number);
}

void vx_shared_add_row(vx_shared_request *request, const char *label, const char *value) {
    vx_array_push(&request->rows, (vx_shared_row){vx_copy_string(label), vx_copy_string(value)});
}

vx_err vx_shared_check_outcome(const vx_shared_request *request) {
    if (request->outcome == VX_SHARED_NOT_A_NUMBER)
        return vx_fail(VX_ERR_INVALID, "\"%s\" does not hold a number", request->key);
    if (request->outcome == VX_SHARED_FULL)
        return vx_fail(VX_ERR_LIMIT, "\"%s\" does not fit: a mod may share %d bytes", request->key,
                       VX_MAX_SHARED_BYTES);
    return VX_OK;
}

void vx_shared_request_free(vx_shared_request *request) {
    VX_EACH (row, &request->rows) {
        free(row->label);
        free(row->value);
    }
    vx_array_free(&request->rows);
    free(request->value);
    free(request->expected);
}
