# shellcheck shell=bash
# Each protection, the test that must fail without it, and the edit that takes it out:
#   protection NAME SUITE TEST FILE OLD NEW

# Logical decoding
protection toast_gate scenarios test_logical_replication.Decoding.test_toast_among_short_rows \
    store/heap/row_batch.cpp 'if (!route_.logically_decoded) {' 'if (true) {'
protection decodable_records scenarios test_logical_replication.Decoding.test_freeze \
    server/bypass/heap_records.cpp 'bool decoded = RelationIsLogicallyLogged(heap);' 'bool decoded = false;'
protection subtransaction_parent scenarios test_logical_replication.Subscribers.test_savepoints \
    exchange/crew.cpp 'log_subtransaction_parent();' ''
protection replication_origin scenarios test_logical_replication.Decoding.test_rows_carry_the_origin \
    exchange/crew.cpp 'replorigin_session_origin = links.board_->origin;' ''
protection no_decoded_trials scenarios test_logical_replication.Subscribers.test_rejects_and_conflicts \
    plan/settling_planner.cpp 'if (RelationIsLogicallyLogged(table))' 'if (false)'

# Decoders
protection new_enum_labels regress decoders_others \
    rows/types/enums.cpp 'if (!EnumUncommitted(row->oid))' 'if (true)'
protection null_in_domain regress decoders_others \
    rows/types/domains.cpp 'accepts_null_(!is_not_null && passes(0, true))' 'accepts_null_(!is_not_null)'
protection failing_domain_checks regress decoders_others \
    rows/types/domains.cpp 'check_functions_in_node(node, may_fail, nullptr)' 'may_fail(F_INT4EQ, nullptr)'
protection given_date_order regress decoders_times \
    rows/types/decoding.cpp '!plan.checks.dialect_is_guessed &&' 'true ||'

# Feeds and sequences
protection history_turn scenarios test_feeds.Concurrency.test_only_loads_of_one_target_wait \
    command/history_table.cpp 'take_turn(table);' ''
protection history_snapshot scenarios test_feeds.Concurrency.test_two_loads_never_take_one_file \
    command/history_table.cpp 'GetLatestSnapshot()' 'GetTransactionSnapshot()'
protection changed_while_loading scenarios test_feeds.Concurrency.test_file_that_changes_during_the_load \
    command/feed.cpp 'if (file.has_changed())' 'if (false)'
protection sequences_go_forward scenarios test_loaded_sequences.Sequences.test_steps_and_limits \
    server/bypass/sequence_block.cpp 'if (!is_past(first, value, increment))' 'if (true)'

# JSON
protection absent_keys_in_update scenarios test_json.Keys.test_an_update_keeps_what_its_row_does_not_give \
    format/json/key_index.cpp 'if (values_[i].kind != json::Kind::absent)' 'if (true)'

# Parquet
protection casts_in_workers scenarios test_parquet.Parquet.test_unsafe_cast \
    plan/planner.cpp 'statement_.input.traits.has_typed_values &&' 'false &&'
protection damage_is_no_reject scenarios test_parquet.Parquet.test_bad_files \
    format/parquet/parquet_reader.cpp 'return !is_in_file_;' 'return true;'
protection question_is_no_reject scenarios test_parquet.Parquet.test_dialect_auto_asks_about_dates \
    format/parquet/parquet_reader.cpp 'if (tools_.has_asked)' 'if (false)'

# Pages and WAL
protection pages_of_others scenarios test_concurrent_writers.SharedTable.test_pages_taken_from_a_paused_worker \
    store/heap/page_writer.cpp 'bool is_new = PageIsNew(page);' 'bool is_new = PageIsNew(page) || block > 0;'
protection evicted_pages_of_others scenarios \
    test_concurrent_writers.SharedTable.test_pages_taken_from_a_paused_worker \
    store/heap/page_writer.cpp 'state == PageState::zeros ?' 'state != PageState::cached ?'
protection zero_padding regress direct_rows \
    format/text/direct_decoder.cpp '        clear_padding(out);' ''
protection drafts_are_kept regress drafted_rows \
    run/batch_filler.cpp 'batch_.keep_room(draft.room_used());' 'batch_.keep_room(is_closed ? draft.room_used() : 0);'
protection drafts_fit_partitions regress drafted_rows \
    rows/tuple_draft.cpp 'former.layout().column(place) != layout_.column(i) ||' ''
protection nulls_in_partitions regress drafted_rows \
    rows/row_router.cpp '(RelationGetDescr(table), i)' '(table ? row->tts_tupleDescriptor : nullptr, i)'
protection drafts_of_triggered_rows regress drafted_rows \
    rows/tuple_draft.cpp 'has_before_row_triggers(leaf->ri_TrigDesc) ||' ''
protection all_visible_pages scenarios test_standby.Standby.test_replay_gives_the_same_pages \
    store/heap/page_writer.cpp 'is_new || freeze_ || !PageIsAllVisible(page)' 'true'
protection frozen_map regress freeze \
    store/heap/page_writer.cpp 'if (freeze_ && items == 0)' 'if (false)'
protection pages_are_logged scenarios test_crashes.Crashes.test_replica_wal \
    store/heap/page_writer.cpp 'if (RelationNeedsWAL(heap_))' 'if (false)'
protection keys_are_logged scenarios test_crashes.Crashes.test_replica_wal \
    store/index/btree_filler.cpp 'bool logged = RelationNeedsWAL(index_);' 'bool logged = false;'
protection skipped_wal scenarios test_index_writers.IndexWriters.test_new_storage_gets_no_wal_from_workers \
    store/heap/page_writer.cpp 'if (RelationNeedsWAL(heap_))' 'if (true)'
protection commit_awaits_wal scenarios test_standby.Standby.test_commit_waits_for_a_synchronous_standby \
    exchange/crew.cpp 'WaitForParallelWorkersToFinish(context_);' \
    'auto own = XactLastRecEnd; WaitForParallelWorkersToFinish(context_); XactLastRecEnd = own;'
protection wal_before_data scenarios test_write_back.WriteBack.test_wal_is_flushed_before_its_pages_are_written \
    server/bypass/write_back.cpp 'XLogFlush(newest);' '{}'
protection sync_request scenarios test_write_back.WriteBack.test_checkpoint_syncs_what_the_load_has_written \
    server/bypass/heap_file.cpp 'skip_fsync = false;' 'skip_fsync = true;'
protection page_checksums scenarios \
    test_shared_buffers.SharedBuffers.test_pages_that_the_load_writes_have_the_servers_checksums \
    server/bypass/page_checksum.cpp 'void set_page_checksum(Page page, BlockNumber block) {' \
    'void set_page_checksum(Page page, BlockNumber block) { return;'
protection extension_lock scenarios test_extension_lock \
    server/bypass/new_blocks.cpp 'LockRelationForExtension(relation, ExclusiveLock);' \
    '#define UnlockRelationForExtension(...)'
protection cache_of_others scenarios test_shared_buffers.SharedBuffers.test_full_cache_loses_only_the_ring \
    store/heap/buffer_ring.cpp 'pool_has_free_buffer()' 'true'
protection stalled_wal_writer scenarios test_crashes.StalledWalWriter \
    server/bypass/wal_writer.cpp 'XLogBackgroundFlush();' ''

# Indexes
protection gin_pending_list scenarios test_index_writers.IndexWriters.test_gin_entries_bypass_the_pending_list \
    plan/index_planner.cpp 'return {IndexStrategy::gin,' 'return {IndexStrategy::direct,'
protection gist_without_wal scenarios \
    test_index_writers.IndexWriters.test_only_the_leader_writes_a_gist_index_that_skips_wal \
    plan/index_planner.cpp 'skips_wal(index)' 'false'
protection splits_are_logged scenarios test_concurrent_btree \
    server/bypass/btree_records.cpp 'XLogRegisterBuffer(2, sibling, REGBUF_STANDARD);' '{}'
protection spare_pages_are_logged scenarios test_spare_space.SpareSpace.test_spare_index_pages_survive_a_crash \
    server/bypass/btree_records.cpp 'if (RelationNeedsWAL(index))' 'if (false)'
protection quiet_splits scenarios test_notices.Notices.test_splits_are_not_reported_as_interrupted \
    server/bypass/btree_records.cpp 'std::max(client_min_messages, LOG)' 'client_min_messages'
protection deferred_duplicates regress index_constraints \
    settle/leader_pass.cpp 'triggers_.add_recheck(line, RelationGetRelid(index.relation));
        return;' 'return;'
protection dropped_keys scenarios test_concurrent_settling.Settling.test_dropped_row_holds_no_key \
    settle/trial_rows.cpp 'if (plan_.policy.freeze)' 'if (true)'
protection changed_by_earlier_row regress upserts \
    settle/found_rows.cpp 'return Changer::this_transaction;' 'return Changer::nobody;'
protection passed_rows scenarios test_concurrent_upserts.Unchanged.test_row_changes_after_it_was_passed \
    settle/found_rows.cpp 'if (!passed_rows_stand())' 'if (false)'
protection waiting_entries regress upserts \
    settle/found_rows.cpp 'entries_.flush_key(row.leaf);' ''
protection reach_of_updates regress upserts \
    plan/settling_planner.cpp 'else if (*updates_reach_other_rows_ != reaches)' 'else if (false)'
protection retaken_keys regress upserts \
    settle/hot_rows.cpp 'hash_search(entries_, &hash, HASH_REMOVE, nullptr);' ';'
protection fatal_duplicates scenarios test_repeated_keys.OneValue.test_holder_is_deleted_after_the_merge_gave_up \
    settle/leader_pass.cpp 'if (suspect_.is_fatal) {' 'if (false) {'
protection thaw_is_logged scenarios test_concurrent_settling.Frozen \
    server/bypass/thaw.cpp 'if (RelationNeedsWAL(table))' 'if (false)'

# The leader's transaction
protection sequence_limits regress sequences \
    server/bypass/sequence_block.cpp 'last <= limits.seqmax' 'true'
protection partition_locks scenarios test_concurrent_ddl.Locks.test_rewrite_of_a_leaf_keeps_the_rows \
    command/load.cpp 'unlock_unused(leader->written_tables())' 'unlock_unused(NIL)'
protection serializable_write scenarios test_conflicts.Serializable.test_write_skew \
    settle/finisher.cpp 'written_.note_serializable_write();' ''
protection parent_locks scenarios test_concurrent_references.ForeignKeys.test_parents_stay_locked_until_the_commit \
    settle/parent_query.cpp ' FOR KEY SHARE OF x)' ')'
protection statistics scenarios test_statistics.TableStatistics.test_commit \
    settle/written_tables.cpp 'pgstat_count_heap_insert(table, static_cast<PgStat_Counter>(rows));' ''
protection hidden_counters scenarios test_spare_space.SpareSpace.test_rows_in_reused_space_are_counted_once \
    store/heap/heap_appender.cpp 'without_statistics(heap, [&] { with_heap_inserts_allowed(insert); });' \
    'with_heap_inserts_allowed(insert);'
protection ordered_notices scenarios test_notices.Notices.test_order_is_that_of_the_input \
    server/bypass/notices.cpp 'PqCommMethods = &methods;' ''
protection worker_number scenarios test_resources.DecodedDisk \
    server/bypass/parallel_guards.cpp 'run_then_undo(disguised, restore_worker_number, number);' \
    'disguised(); restore_worker_number(0, number);'
protection parallel_mode regress sequences \
    server/bypass/parallel_guards.cpp 'run_then_undo(outside, reenter_parallel_mode, PointerGetDatum(workers));' \
    'outside(); reenter_parallel_mode(0, PointerGetDatum(workers));'

# Tables that only the leader writes
protection private_checksums scenarios test_leader_writes.Checksums.test_pages_written_past_the_buffers \
    server/bypass/private_pages.cpp 'set_page_checksum(page(i), first_ + i);' ''
protection final_toast_ids regress temporary_tables \
    run/row_placer.cpp '(row.tuple->t_infomask & HEAP_HASEXTERNAL) != 0' 'false'
protection changed_settings regress parsing_workers \
    run/row_relay.cpp 'reader_.settings_have_changed()' 'false'
protection former_settings regress parsing_inputs \
    rows/input_settings.cpp 'if (!have_changed())' 'if (true)'
protection deferred_types regress parsing_inputs \
    rows/deferred_steps.cpp '!workers_may_call_function_of(column->atttypid)' 'false'
protection added_casts scenarios test_parquet.Parquet.test_parsing_workers_run_no_added_cast \
    plan/decoding_planner.cpp '!may_need_added_cast(column->atttypid)' 'true'
protection rows_before_triggers regress leader_batches \
    rows/row_inserter.cpp 'current_->batch_size == 1' 'false'
protection orphaned_workers scenarios test_leader_writes.Endings.test_leader_is_terminated \
    server/bypass/parallel_guards.cpp 'TerminateBackgroundWorker(worker.bgwhandle);' '(void)worker;'

# What may be loaded
protection privileges regress privileges \
    command/rights.cpp 'versions::check_permissions(parse_);' ''
protection named_columns scenarios test_checks_come_first.Rights.test_header_chooses_among_the_permitted_columns \
    command/rights.cpp 'if (request_.input_chooses_columns())
        check_rights' 'if (false)
        check_rights'
protection earlier_hooks scenarios test_checks_come_first.EarlierHook.test_hook_refuses \
    command/rights.cpp 'if (!call.has_earlier_hooks())' 'if (true)'
protection audited_once scenarios test_audit_hook \
    server/bypass/permission_hook.cpp 'std::exchange(ExecutorCheckPerms_hook, nullptr)' 'ExecutorCheckPerms_hook'
protection locked_catalogs scenarios test_activation.Deactivation.test_locked_catalog_is_not_waited_for \
    server/bypass/other_databases.cpp 'held < tags.size() ||' ''
protection function_bodies regress function_bodies \
    model/safety.cpp 'function.is_compiled() || function.is_built_in()' 'true'
protection snapshots_in_triggers regress triggers_proved \
    model/safety.cpp '&& !function.ignores_stored_rows()' '&& false'
protection keys_set_by_triggers regress triggers_proved \
    plan/settling_planner.cpp 'program.assigns(attribute)' 'program.assigns(-1)'
protection lasting_build_locks regress index_builds \
    store/index/rebuild.cpp '!ends_its_transaction() &&' '!ends_its_transaction() && false &&'
protection parents_before_builds regress index_builds \
    settle/trigger_queue.cpp '&& keys->all_parents_found(key);' ';'
protection distinct_times regress volatile_defaults \
    run/value_drawer.cpp '? ++last_time_ :' '? GetCurrentTimestamp() :'
protection emptied_settings regress connection_state \
    server/session_settings.cpp 'setting->source == PGC_S_DEFAULT' 'false'
protection same_library scenarios test_replaced_library.ReplacedLibrary.test_older_connection_loads_alone \
    server/library.cpp 'is_inherited_by_workers || stamp_on_disk() == loaded_stamp' 'true'
protection engine_interface scenarios test_engine.Engine.test_engine_with_another_interface_is_refused \
    preload/engine_loader.cpp 'std::strcmp(engine->version, interface_version) != 0' 'false'
protection checks_in_domains regress domains \
    model/safety.cpp 'domain_checks(type) && input_of' 'input_of'
protection client_encoding regress format_binary \
    plan/planner.cpp 'int client_encoding = pg_get_client_encoding();' 'int client_encoding = GetDatabaseEncoding();'

# Managed tables. These need a server that has TimescaleDB's full edition.
protection no_stock_for_managers scenarios test_timescaledb.WrittenByWorkers.test_chunks_by_time \
    plan/planner.cpp 'if (statement_.manager != Manager::none)' 'if (false)'
protection compressed_chunks scenarios test_timescaledb.BeyondTheApacheEdition.test_compressed_chunks \
    plan/chunk_provider.cpp '!call<bool>("ts_chunk_is_compressed", theirs)' 'true'
protection continuous_aggregates scenarios \
    test_timescaledb.BeyondTheApacheEdition.test_continuous_aggregates_learn_of_the_rows \
    plan/hypertable.cpp 'compare) || has_aggregates' 'compare)'
protection parents_in_hypertables scenarios test_timescaledb.WrittenByWorkers.test_a_key_that_refers_to_a_hypertable \
    plan/leaf_planner.cpp 'manager_of(parent) != Manager::none' 'false'

# Faults
protection failed_program scenarios test_broken_input.BrokenInput.test_program_fails_midway \
    source/file_source.cpp 'if (status != 0 &&' 'if (false &&'
protection copy_fail scenarios test_broken_input.BrokenInput.test_copy_fail \
    source/client_stream.cpp 'if (type == copy_fail)' 'if (false)'
protection lost_client scenarios test_broken_input.BrokenInput.test_client_vanishes_between_messages \
    source/client_stream.cpp 'std::size_t count = receive(&header_[header_bytes_], header_size - header_bytes_, wait);' \
    'std::size_t count = 0; PG_TRY(); count = receive(&header_[header_bytes_], header_size - header_bytes_, wait);
    PG_CATCH(); FlushErrorState(); ended_ = true; PG_END_TRY();'
protection half_read_message scenarios test_broken_input.BrokenInput.test_early_bad_row_in_huge_messages \
    source/input.cpp 'file().source().abandon();' '{}'
protection full_temporary_disk scenarios test_resources.Disk.test_full_disk_under_temporary_files \
    exchange/shared_file.cpp 'if (written <= 0)' 'if (written <= 0) return; if (false)'
protection storage_errors scenarios test_storage_errors.StorageErrors.test_worker_cannot_open_a_catalog \
    server/bypass/data_errors.cpp '"md.c",' '"other.c",'
protection storage_errors_alone scenarios test_storage_errors.StorageErrors.test_table_cannot_be_opened \
    rows/row_program.cpp 'comes_from_storage(error) ||' ''
protection hidden_matches scenarios test_file_sets.Patterns.test_closed_directories \
    source/pattern.cpp 'lstat(path, &status) != 0 && is_absence(errno)' 'lstat(path, &status) != 0'
protection cut_signatures scenarios test_file_sets.Truncation.test_cut_within_the_signature \
    source/input_file.cpp 'refuse_cut_signature(source_);' '(void)refuse_cut_signature;'
protection tar_cut_between_members scenarios test_archives.Refusals.test_truncated \
    source/archive_reader.cpp 'archive_read_header_position(archive_) < tar_block_size' \
    'archive_read_header_position(archive_) < -tar_block_size'
protection bytes_after_bzip2 scenarios test_archives.Refusals.test_corrupt \
    source/archive_reader.cpp 'if (count == 0 && is_compression(container_))' 'if (false)'
protection joined_zips scenarios test_archives.Refusals.test_corrupt \
    source/archive_reader.cpp 'header_end > 0 &&' 'header_end < 0 &&'
protection failed_lane scenarios test_lanes.Lanes.test_errors_are_those_without_workers \
    source/lanes.cpp 'exhausted_ = state == Lane::State::ended;' 'exhausted_ = true;'
protection gzip_checksum regress files_compressed \
    pure/unpack/decompressor_gzip.cpp 'number_ == data_crc_' 'true'
protection converted_quotes regress database_encodings \
    format/text/text_framer.cpp '&& has_ascii_syntax' '&& (has_ascii_syntax || true)'
protection converted_large_rows regress encodings \
    format/text/text_framer.cpp 'if (!OidIsValid(text_.conversion_left()))' 'if (true)'
protection printable_names scenarios test_file_sets.InvalidNames.test_name_is_escaped \
    source/input.cpp 'push(printable(file.name))' 'push(file.name)'
protection original_bytes scenarios test_reject_table.RawBytes.test_characters_with_several_codes \
    format/text/round_trip.cpp 'known != pair && back(after) != before' 'false'
protection sealed_descriptions scenarios test_retry_trust.Trust.test_altered_and_copied_descriptions \
    command/retry_trust.cpp '!is_sealed(rejects, row.target, json)' 'false'
protection rights_of_the_author scenarios test_retry_trust.Trust.test_load_of_another_writer \
    command/retry_trust.cpp 'mandate.role = author;' 'mandate.role = GetUserId();'
