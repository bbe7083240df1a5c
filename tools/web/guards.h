/* What every request must pass, and what every reply carries. */
#pragma once

#include "web/request.h"

/* Once the headers are in: finds the request's token and route, or replies with a refusal. */
void vx_web_admit(vx_web_request *request);
void vx_web_refuse_large_body(vx_web_request *request);
void vx_web_add_common_headers(vx_web_request *request);
