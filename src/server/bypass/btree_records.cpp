#include "server/bypass/btree_records.hpp"

#include "server/versions/btree.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy {

// Redo would derive the left page from the old one and a single new item, but prefers an image.
void log_leaf_split(Buffer left, Buffer right, Buffer sibling) {
    xl_btree_split record{};
    Page right_page = BufferGetPage(right);
    const auto* header = reinterpret_cast<PageHeader>(right_page);
    XLogBeginInsert();
    XLogRegisterData(reinterpret_cast<char*>(&record), SizeOfBtreeSplit);
    XLogRegisterBuffer(0, left, REGBUF_STANDARD | REGBUF_FORCE_IMAGE);
    XLogRegisterBuffer(1, right, REGBUF_WILL_INIT);
    if (header->pd_upper < header->pd_special)
        XLogRegisterBufData(1, right_page + header->pd_upper, header->pd_special - header->pd_upper);
    if (BufferIsValid(sibling))
        XLogRegisterBuffer(2, sibling, REGBUF_STANDARD);

    XLogRecPtr position = XLogInsert(RM_BTREE_ID, XLOG_BTREE_SPLIT_R);
    for (Buffer buffer : {left, right, sibling}) {
        if (BufferIsValid(buffer))
            PageSetLSN(BufferGetPage(buffer), position);
    }
}

// The server exports only the way to finish a split that a crash has interrupted. That writes a debug
// message, which here would come for every page.
void add_downlink(Relation index, Relation table, Buffer left, BTStack path) {
    // It expects no shortcut to the rightmost leaf to be cached after a search from the root.
    RelationSetTargetBlock(index, InvalidBlockNumber);
    int log_level = std::exchange(log_min_messages, log_min_messages <= DEBUG1 ? INFO : log_min_messages);
    int client_level = std::exchange(client_min_messages, std::max(client_min_messages, LOG));
    PG_TRY();
    versions::finish_btree_split(index, table, left, path);
    PG_FINALLY();
    log_min_messages = log_level;
    client_min_messages = client_level;
    PG_END_TRY();
}

void mark_as_deleted(Relation index, Buffer buffer) {
    Page page = BufferGetPage(buffer);
    START_CRIT_SECTION();
    _bt_pageinit(page, BLCKSZ);
    BTPageGetOpaque(page)->btpo_flags = BTP_LEAF;
    BTPageSetDeleted(page, FirstNormalFullTransactionId); // No scan can be on its way here.
    MarkBufferDirty(buffer);
    if (RelationNeedsWAL(index))
        log_newpage_buffer(buffer, true);
    END_CRIT_SECTION();
}

} // namespace parallel_copy
