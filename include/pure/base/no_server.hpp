// Included last by every source file of the pure layer, which tests and fuzzers link without a server.
#pragma once

#ifdef POSTGRES_H
#error "the pure layer must not include server headers"
#endif
