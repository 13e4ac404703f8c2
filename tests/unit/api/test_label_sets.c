/* What depends on the clock, which is passed in here. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "api/metrics/label_sets.h"

enum { INTERVAL = 30000, DAY = 24 * 3600 * 1000, ABSENT = -1 };

static void tally(struct label_sets *sets, const char *reason, int live, int active, int64_t now)
{
    struct series series = {
        .cluster = "c", .namespace = "n", .type = "Warning", .reason = reason, .object.kind = "Pod"
    };
    label_sets_tally(sets, &series, live, active, now);
}

static long scrape(struct label_sets *sets, const char *family, const char *reason, int64_t now)
{
    struct buffer out = { 0 };
    label_sets_write(sets, NULL, now, &out);
    char *label = must_format("reason=\"%s\"", reason);
    long value = ABSENT;
    for (char *rest = out.data, *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, family) && strstr(line, label))
            value = strtol(strrchr(line, ' '), NULL, 10);
    free(label);
    buffer_free(&out);
    return value;
}

static void a_late_scrape_still_sees_the_zero(void **state)
{
    (void)state;
    struct label_sets sets = { 10, INTERVAL };
    tally(&sets, "A", 5, 0, 1000);
    assert_int_equal(scrape(&sets, "occurrences", "A", 1000 + INTERVAL + 200), 0);
    assert_int_equal(scrape(&sets, "occurrences", "A", 1000 + INTERVAL + 201), 5);
    tally(&sets, "A", 1, 0, 1000 + INTERVAL + 300);
    assert_int_equal(scrape(&sets, "occurrences", "A", 1000 + INTERVAL + 300), 6);
    label_sets_free(&sets);
}

static void a_quiet_set_makes_room_and_returns_at_zero(void **state)
{
    (void)state;
    struct label_sets sets = { 1, INTERVAL };
    tally(&sets, "A", 5, 0, 1);
    assert_int_equal(scrape(&sets, "occurrences", "A", DAY), 5);
    assert_int_equal(scrape(&sets, "occurrences", "A", DAY + 2), ABSENT);
    tally(&sets, "A", 2, 0, DAY + 3);
    assert_int_equal(scrape(&sets, "occurrences", "A", DAY + 4), 0);
    label_sets_free(&sets);
}

static void a_series_that_began_in_the_overflow_finishes_there(void **state)
{
    (void)state;
    struct label_sets sets = { 1, INTERVAL };
    tally(&sets, "A", 0, 1, 1);
    tally(&sets, "B", 0, 1, 1);
    tally(&sets, "A", 0, -1, 1);
    tally(&sets, "B", 1, 1, 1);
    assert_int_equal(scrape(&sets, "active", "B", 2), 1);
    assert_int_equal(scrape(&sets, "active", "other", 2), 1);
    tally(&sets, "B", 0, -1, 3);
    tally(&sets, "B", 0, -1, 3);
    assert_int_equal(scrape(&sets, "active", "B", 4), 0);
    assert_int_equal(scrape(&sets, "active", "other", 4), ABSENT);
    label_sets_free(&sets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_scrape_still_sees_the_zero),
        cmocka_unit_test(a_quiet_set_makes_room_and_returns_at_zero),
        cmocka_unit_test(a_series_that_began_in_the_overflow_finishes_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
