/* The decoder's right values, where the fuzzer has no second opinion. */
#include <string.h>

#include "collector/decode/item.h"
#include "tests/unit/unit.h"

static struct arena arena;

static struct item decoded(const char *text)
{
    struct scan scan = { text, text + strlen(text), NULL };
    struct item item;
    assert_true(item_decode(&item, &scan, &arena));
    return item;
}

static void broken_text_becomes_replacement_characters(void **state)
{
    (void)state;
    assert_string_equal(
        decoded("{\"note\":\"a\\u0000b\xFF c\\ud83d d\\ud83d\\ude80\t\"}").report.message,
        "a\uFFFDb\uFFFD c\uFFFD d\U0001F680\t");
}

static void counts_are_read_as_tools_spell_them(void **state)
{
    (void)state;
    assert_int_equal(decoded("{\"count\":\"12\"}").report.count, 12);
    assert_int_equal(decoded("{\"count\":12.0}").report.count, 12);
    assert_int_equal(decoded("{\"count\":1.2e1}").report.count, 12);
    assert_int_equal(decoded("{\"count\":99999999999999999999}").report.count, INT64_MAX);
    const char *doubtful[] = { "{\"count\":1.5}",       "{\"count\":\"1.000\"}",
                               "{\"count\":\"1,000\"}", "{\"count\":\"nan\"}",
                               "{\"count\":\"inf\"}",   "{\"count\":true}" };
    for (size_t i = 0; i < COUNT_OF(doubtful); i++)
        assert_string_equal(decoded(doubtful[i]).bad_field, "count");
}

static void pythons_names_are_understood(void **state)
{
    (void)state;
    struct item item = decoded("{\"involved_object\":{\"field_path\":\"spec\"},"
                               "\"last_timestamp\":\"1970-01-01 00:01:40+00:00\"}");
    assert_string_equal(item.report.object.field_path, "spec");
    assert_int_equal(item.report.last_timestamp, 100);
}

static void only_a_frames_object_is_unwrapped(void **state)
{
    (void)state;
    struct item item = decoded("{\"object\":{\"type\":\"Normal\"},\"type\":\"DELETED\"}");
    assert_int_equal(item.frame, FRAME_DELETED);
    assert_string_equal(item.report.type, "Normal");
    item = decoded("{\"type\":\"Warning\",\"object\":{\"type\":\"Normal\"}}");
    assert_int_equal(item.frame, FRAME_NONE);
    assert_string_equal(item.report.type, "Warning");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_text_becomes_replacement_characters),
        cmocka_unit_test(counts_are_read_as_tools_spell_them),
        cmocka_unit_test(pythons_names_are_understood),
        cmocka_unit_test(only_a_frames_object_is_unwrapped),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
