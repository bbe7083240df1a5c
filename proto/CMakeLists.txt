vx_library(proto USES vx_core PACKAGES libenet libsodium)
