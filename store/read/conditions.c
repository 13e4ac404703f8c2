#include "store/read/conditions.h"

#include <ctype.h>
#include <string.h>

/* A key with more wildcards than this is left to the filter, since SQL limits an expression's size.
 */
enum { WILDCARD_LIMIT = 50 };

static const char *sql_form(struct arena *arena, const char *value, bool as_like, bool lower)
{
    char *form = arena_alloc(arena, 2 * strlen(value) + 1);
    for (char *out = form; *value; value++) {
        if (as_like && strchr("%_\\", *value))
            *out++ = '\\';
        *out++ = (char)(as_like && *value == '*' ? '%'
                        : lower                  ? tolower((unsigned char)*value)
                                                 : *value);
    }
    return form;
}

static void add_list(struct reading *reading, struct statement *statement, const char *column,
                     const struct string_list *values, enum filter_key key, bool negated)
{
    struct arena *arena = &reading->arena;
    bool lower = filter_key_ignores_case(key);
    struct string_list exact = { arena_alloc(arena, values->count * sizeof(char *)) };
    struct string_list likes = { arena_alloc(arena, values->count * sizeof(char *)) };
    for (size_t i = 0; i < values->count; i++) {
        bool wild = key != KEY_PATTERN && strchr(values->items[i], '*');
        struct string_list *list = wild ? &likes : &exact;
        list->items[list->count++] = sql_form(arena, values->items[i], wild, lower);
    }
    if (values->count == 0 || likes.count > WILDCARD_LIMIT)
        return;

    struct buffer *text = &statement->text;
    buffer_add_text(text, negated ? " AND NOT (" : " AND (");
    for (size_t i = 0; i < likes.count + (exact.count > 0); i++) {
        buffer_printf(text, "%s%s(%s)", i ? " OR " : "", lower ? "lower" : "", column);
        if (i < likes.count)
            statement_add(statement, " LIKE ? ESCAPE '\\'", VALUES(sql_text(likes.items[i])));
        else if (exact.count == 1)
            statement_add(statement, " = ?", VALUES(sql_text(exact.items[0])));
        else
            statement_add(statement, " IN TEXTS(?)", VALUES(sql_texts(&exact)));
    }
    buffer_add_char(text, ')');
}

void add_key_condition(struct reading *reading, struct statement *statement, const char *column,
                       const struct filter *filter, enum filter_key key)
{
    add_list(reading, statement, column, &filter->include[key], key, false);
    add_list(reading, statement, column, &filter->exclude[key], key, true);
}

void add_namespace_conditions(struct reading *reading, struct statement *statement,
                              const char *column, const struct filter *filter)
{
    add_key_condition(reading, statement, column, filter, KEY_NAMESPACE);
    if (reading->scope)
        add_list(reading, statement, column, &reading->scope->namespaces, KEY_NAMESPACE, false);
}

void add_cluster_condition(const struct reading *reading, struct statement *statement,
                           const char *column)
{
    if (reading->all_clusters)
        return;
    buffer_printf(&statement->text, " AND %s", column);
    statement_add(statement, " IN INTS(?)", VALUES(sql_ints(&reading->clusters)));
}
