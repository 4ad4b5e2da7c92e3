// The input from a client that has been invited to send it.
#pragma once

#include "source/client_stream.hpp"
#include "source/source.hpp"

namespace parallel_copy {

class ClientSource final : public Source {
public:
    const char* description() const override { return "the input from the client"; }
    pgsocket descriptor() const override;
    bool is_client() const override { return true; }
    bool is_exhausted() const override { return client_.has_ended(); }
    void abandon() override { client_.skip_rest_of_message(); }

    // Reads ahead to the end of a message, at least "size" bytes if there are as many, and returns them.
    // Stock COPY can go on from there.
    StringInfo read_messages_ahead(std::size_t size);

private:
    std::size_t fetch_raw(char* bytes, std::size_t size) override { return client_.read(bytes, size); }
    const char* complaint() const override { return client_.complaint(); }

    ClientStream client_;
};

} // namespace parallel_copy
