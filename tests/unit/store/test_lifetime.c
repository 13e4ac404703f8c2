/* Finishing, expiry, eviction, forgetting and erasure, on a stepped clock. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/unit/store/fixture.h"

static void set_ttl(struct fixture *fixture, int64_t ttl, int64_t normal_ttl)
{
    fixture->limits.ttl = ttl;
    fixture->limits.normal_ttl = normal_ttl;
    store_set_limits(fixture->store, &fixture->limits);
}

static void a_series_finishes_when_due_and_a_rise_reopens_it(void **state)
{
    struct fixture *fixture = *state;
    int64_t position = store_position(fixture->store);
    struct report report = sample_report("a", T0);
    send_report(fixture, report);
    advance(fixture, FINISH_AFTER - 1);
    int64_t id = only_series(fixture, "state=active").id;
    advance(fixture, 1);
    only_series(fixture, "state=finished");
    assert_int_equal(fixture->active, 0);

    advance(fixture, HOUR);
    report.count = 2;
    report.last_timestamp = fixture->now;
    send_report(fixture, report);
    assert_int_equal(only_series(fixture, "state=active").id, id);

    struct query query = query_for(fixture, "");
    struct change_page changes = { 0 };
    assert_ok(store_follow(fixture->store, &query, position, &fixture->arena, &changes, &err));
    assert_int_equal(changes.count, 3);
    assert_int_equal(changes.items[0].kind, CHANGE_STARTED);
    assert_int_equal(changes.items[1].kind, CHANGE_FINISHED);
    assert_int_equal(changes.items[2].kind, CHANGE_REOPENED);

    fixture_reopen(fixture);
    assert_int_equal(fixture->active, 1);
    query = query_for(fixture, "");
    assert_ok(store_follow(fixture->store, &query, position, &fixture->arena, &changes, &err));
    assert_true(changes.reset);
}

static void an_event_with_a_series_stays_active_half_an_hour_longer(void **state)
{
    struct fixture *fixture = *state;
    struct report report = sample_report("a", T0);
    report.has_series = true;
    send_report(fixture, report);
    advance(fixture, FINISH_AFTER + 30L * MINUTE - 1);
    only_series(fixture, "state=active");
    advance(fixture, 1);
    only_series(fixture, "state=finished");
}

static void nothing_finishes_out_of_contact(void **state)
{
    struct fixture *fixture = *state;
    set_state(fixture, MODE_WATCH, STATE_WATCHING);
    send_report(fixture, sample_report("a", T0));
    fixture_reopen(fixture);
    advance(fixture, HOUR);
    set_state(fixture, MODE_WATCH, STATE_SYNCING);
    advance(fixture, 1);
    only_series(fixture, "state=active");
    set_state(fixture, MODE_WATCH, STATE_WATCHING);
    advance(fixture, 0);
    only_series(fixture, "state=finished");
}

static void a_silent_agent_opens_a_gap(void **state)
{
    struct fixture *fixture = *state;
    set_state(fixture, MODE_AGENT, STATE_WATCHING);
    send_report(fixture, sample_report("a", T0));
    advance(fixture, HOUR);
    only_series(fixture, "state=active");

    struct query query = query_for(fixture, "since=10m");
    struct gap *gaps = NULL;
    size_t count = 0;
    assert_ok(store_list_gaps(fixture->store, &query, &fixture->arena, &gaps, &count, &err));
    assert_int_equal(count, 1);
    assert_int_equal(gaps[0].from, T0);
    assert_int_equal(gaps[0].until, 0);
}

static void new_occurrences_refresh_the_ttl_and_replays_do_not(void **state)
{
    struct fixture *fixture = *state;
    set_ttl(fixture, HOUR, MINUTE);
    struct report report = sample_report("a", T0 - 400L * DAY);
    struct report normal = sample_report("b", T0);
    normal.type = "Normal";
    send_report(fixture, report);
    send_report(fixture, normal);
    advance(fixture, HOUR);
    int64_t id = only_series(fixture, "").id;

    report.count = 2;
    send_report(fixture, report);
    advance(fixture, HOUR);
    send_report(fixture, report);
    assert_int_equal(only_series(fixture, "").id, id);
    assert_int_equal(only_series(fixture, "").expires, T0 + 2L * HOUR);
    advance(fixture, 1);
    assert_int_equal(list_series(fixture, "").count, 0);
    assert_int_equal(fixture->active, 0);
}

static void an_expired_event_is_remembered_while_it_is_reported(void **state)
{
    struct fixture *fixture = *state;
    set_ttl(fixture, MINUTE, MINUTE);
    struct report report = sample_report("a", T0);
    report.count = 5;
    send_report(fixture, report);
    for (int i = 0; i < 4; i++) {
        advance(fixture, 2L * HOUR);
        assert_int_equal(send_report(fixture, report), 0);
    }
    report.count = 8;
    report.last_timestamp = fixture->now;
    assert_int_equal(send_report(fixture, report), 3);
    assert_int_equal(send_report(fixture, report), 0);
    assert_int_equal(list_events(fixture, "").items[0].reported_count, 8);

    advance(fixture, 2L * MINUTE);
    assert_int_equal(send_report(fixture, report), 0);
    advance(fixture, 2L * HOUR + 2L * MINUTE);
    assert_int_equal(send_report(fixture, report), 8);
}

static void send_many(struct fixture *fixture, const char *type, int64_t time, size_t count)
{
    struct report *reports = must_calloc(count, sizeof *reports);
    for (size_t i = 0; i < count; i++) {
        reports[i] = sample_report(format(fixture, "%s-%ld-%zu", type, time, i), time);
        reports[i].type = type;
        reports[i].object.name = reports[i].name;
        reports[i].message = format(fixture, "%0600zu", i);
    }
    send_reports(fixture, "east", reports, count);
    free(reports);
}

static void eviction_takes_finished_normal_series_first(void **state)
{
    struct fixture *fixture = *state;
    send_many(fixture, "Warning", T0 - DAY, 300);
    advance(fixture, HOUR);
    send_many(fixture, "Normal", T0 - DAY, 900);
    advance(fixture, HOUR);
    send_many(fixture, "Normal", T0 - HOUR, 100);
    send_many(fixture, "Normal", fixture->now, 50);
    advance(fixture, 1);

    struct store_health health;
    store_health(fixture->store, &health);
    fixture->limits.max_size = health.size - 100000;
    store_set_limits(fixture->store, &fixture->limits);
    advance(fixture, 1);
    store_health(fixture->store, &health);
    assert_in_range(health.evicted, 1, 900);
    assert_true(health.size <= health.max_size);
    assert_int_equal(list_series(fixture, "type=Warning").count, 300);
    assert_int_equal(list_series(fixture, "type=Normal&since=4h").count, 150);

    fixture->limits.max_size = 1;
    store_set_limits(fixture->store, &fixture->limits);
    advance(fixture, 1);
    assert_int_equal(list_series(fixture, "").count, 50);
    assert_int_equal(list_series(fixture, "state=active").count, 50);
}

static bool file_holds(const char *path, const char *text)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return false;
    char *bytes = must_calloc((size_t)status.st_size, 1);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    bool holds = memmem(bytes, fread(bytes, 1, (size_t)status.st_size, file), text, strlen(text));
    fclose(file);
    free(bytes);
    return holds;
}

static bool files_hold(struct fixture *fixture, const char *text)
{
    return file_holds(fixture->location, text) ||
           file_holds(format(fixture, "%s-wal", fixture->location), text);
}

static void erased_text_is_in_no_byte_and_stays_away(void **state)
{
    struct fixture *fixture = *state;
    int64_t position = store_position(fixture->store);
    struct report secret = sample_report("hunterpod.1", T0);
    secret.object.name = "hunterpod";
    secret.message = "password is hunterpass";
    send_many(fixture, "Warning", T0 - 1, 200);
    send_report(fixture, secret);
    secret.count = 2;
    secret.message = "now it is hunterlater";
    send_report(fixture, secret);
    send_many(fixture, "Warning", T0 - 2, 200);
    assert_true(files_hold(fixture, "hunter"));

    struct query query = query_for(fixture, "q=hunterpass");
    struct erasure erased = { 0 };
    assert_ok(store_erase(fixture->store, query.filter, NULL, false, &erased, &err));
    assert_int_equal(erased.count, 2);
    assert_false(files_hold(fixture, "hunter"));
    struct change_page changes = { 0 };
    assert_ok(store_follow(fixture->store, &query, position, &fixture->arena, &changes, &err));
    assert_true(changes.reset);
    assert_int_equal(send_report(fixture, secret), 0);
    assert_int_equal(list_series(fixture, "").count, 400);
}

static void expiry_leaves_no_row_behind(void **state)
{
    struct fixture *fixture = *state;
    struct report report = sample_report("a", T0 - DAY);
    for (int i = 1; i < 300; i++) {
        report.count = i;
        report.last_timestamp += 100;
        report.message = format(fixture, "attempt %d", i % 7);
        send_report(fixture, report);
    }
    send_report(fixture, sample_report("early", T0 - 2L * FINISH_AFTER));
    send_report(fixture, sample_report("late", T0));
    send_report(fixture, sample_report("bridge", T0 - FINISH_AFTER));
    advance(fixture, 31L * DAY);
    advance(fixture, 3L * HOUR);
    fixture_close(fixture);

    static const char *const leftovers[] = { "series",
                                             "event",
                                             "object",
                                             "class",
                                             "scope",
                                             "variant",
                                             "labelset",
                                             "alias",
                                             "message",
                                             "ticks",
                                             "tombstone",
                                             "rollup",
                                             "event_search('attempt OR back')",
                                             "message_search('attempt')" };
    sqlite3 *db;
    assert_int_equal(sqlite3_open(fixture->location, &db), SQLITE_OK);
    for (size_t i = 0; i < COUNT_OF(leftovers); i++) {
        sqlite3_stmt *rows;
        sqlite3_prepare_v2(db, format(fixture, "SELECT 1 FROM %s", leftovers[i]), -1, &rows, NULL);
        if (sqlite3_step(rows) != SQLITE_DONE)
            fail_msg("rows are left in %s", leftovers[i]);
        sqlite3_finalize(rows);
    }
    sqlite3_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_series_finishes_when_due_and_a_rise_reopens_it),
        STORE_TEST(an_event_with_a_series_stays_active_half_an_hour_longer),
        STORE_TEST(nothing_finishes_out_of_contact),
        STORE_TEST(a_silent_agent_opens_a_gap),
        STORE_TEST(new_occurrences_refresh_the_ttl_and_replays_do_not),
        STORE_TEST(an_expired_event_is_remembered_while_it_is_reported),
        STORE_TEST(eviction_takes_finished_normal_series_first),
        STORE_TEST(erased_text_is_in_no_byte_and_stays_away),
        STORE_TEST(expiry_leaves_no_row_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
