// No supported server accepts the unknown ones, so only a unit test can reach them.
#include "pure/base/known_options.hpp"

#include <gtest/gtest.h>

namespace parallel_copy {
namespace {

TEST(KnownOptions, AreThoseOfTheSupportedServers) {
    EXPECT_TRUE(is_known_server_option("on_error", "IGNORE"));
    EXPECT_TRUE(is_known_server_option("header", ""));
    EXPECT_TRUE(is_known_server_option("header", "1"));
    EXPECT_TRUE(is_known_server_option("header", "Match"));
    EXPECT_TRUE(is_known_server_option("null", "anything"));
}

TEST(KnownOptions, LeaveOutWhatALaterServerMayAdd) {
    EXPECT_FALSE(is_known_server_option("on_error", "set_null"));
    EXPECT_FALSE(is_known_server_option("header", "2"));
    EXPECT_FALSE(is_known_server_option("format", "json"));
    EXPECT_FALSE(is_known_server_option("log_verbosity", "terse"));
    EXPECT_FALSE(is_known_server_option("skip_rows", "1"));
}

} // namespace
} // namespace parallel_copy
