#include "collector/decode/splitter.h"

#include <ctype.h>
#include <string.h>

#include "collector/decode/item.h"

enum { KEPT_CAPACITY = 64 * 1024 };

static int hand_out(struct splitter *splitter, enum piece_kind kind, struct error *err)
{
    struct piece piece = {
        .kind = kind,
        .text = buffer_text(&splitter->held) + splitter->start,
        .length = splitter->held.length - splitter->start,
        .line = splitter->start_line,
        .level = splitter->level,
        .in_event_list = splitter->level > 0 && splitter->lists[splitter->level - 1].of_events,
    };
    int status = splitter->handle(splitter->context, &piece, err);
    buffer_set_length(&splitter->held, splitter->start);
    if (splitter->held.capacity > KEPT_CAPACITY && splitter->start < KEPT_CAPACITY / 2) {
        struct buffer small = { 0 };
        buffer_add(&small, splitter->held.data, splitter->start);
        buffer_free(&splitter->held);
        splitter->held = small;
    }
    return status;
}

static int hold(struct splitter *splitter, const char *from, const char *to, struct error *err)
{
    if (splitter->too_large)
        return 0;
    size_t room = ITEM_SIZE_LIMIT - MIN_OF(splitter->held.length, ITEM_SIZE_LIMIT);
    size_t length = (size_t)(to - from);
    buffer_add(&splitter->held, from, MIN_OF(length, room));
    splitter->too_large = length > room;
    return splitter->too_large ? hand_out(splitter, PIECE_TOO_LARGE, err) : 0;
}

/* Moves `end` back over white space and then over `word`, if that is there. */
static bool ends_with(const char *start, const char **end, const char *word)
{
    while (*end > start && isspace((unsigned char)(*end)[-1]))
        --*end;
    size_t length = strlen(word);
    if ((size_t)(*end - start) < length || memcmp(*end - length, word, length) != 0)
        return false;
    *end -= length;
    return true;
}

static bool at_items(const struct splitter *splitter)
{
    const char *start = splitter->held.data + splitter->start;
    const char *end = splitter->held.data + splitter->held.length;
    return ends_with(start, &end, "[") && ends_with(start, &end, ":") &&
           ends_with(start, &end, "\"items\"") &&
           (ends_with(start, &end, ",") || ends_with(start, &end, "{"));
}

static int open_list(struct splitter *splitter, bool bare, struct error *err)
{
    if (splitter->level == LIST_DEPTH_LIMIT)
        return error_set(err, ERROR_INVALID, "lists are nested over %d deep", LIST_DEPTH_LIMIT);
    static const char event_list[] = "\"EventList\"";
    const char *envelope = buffer_text(&splitter->held) + splitter->start;
    splitter->lists[splitter->level++] = (struct split_list){
        .envelope = splitter->start,
        .line = splitter->start_line,
        .bare = bare,
        .of_events = memmem(envelope, splitter->held.length - splitter->start, event_list,
                            sizeof event_list - 1) != NULL,
    };
    splitter->depth = 0;
    return 0;
}

static void close_list(struct splitter *splitter)
{
    const struct split_list *list = &splitter->lists[--splitter->level];
    if (list->bare)
        return;
    buffer_add_char(&splitter->held, ']');
    splitter->start = list->envelope;
    splitter->start_line = list->line;
    splitter->depth = 1;
    splitter->had_items = true;
}

/* Reads on in a string, and gives the place after its closing quote, or of a line feed. */
static const char *pass_string(struct splitter *splitter, const char *at, const char *end)
{
    bool escaped = splitter->escaped;
    for (; at < end && *at != '\n'; at++) {
        if (escaped) {
            escaped = false;
        } else if (*at == '\\') {
            escaped = true;
        } else if (*at == '"') {
            splitter->in_string = false;
            at++;
            break;
        }
    }
    splitter->escaped = escaped;
    return at;
}

static int fail_cut_short(struct splitter *splitter, const char *problem, struct error *err)
{
    if (splitter->depth > 0 && !splitter->too_large && hand_out(splitter, PIECE_CUT_SHORT, err) < 0)
        return -1;
    return error_set(err, ERROR_INVALID, "%s", problem);
}

/* Reads on in an object, up to its end, its items, or the end of the data. */
static int read_object(struct splitter *splitter, const char **cursor, const char *end,
                       struct error *err)
{
    const char *from = *cursor, *at = from;
    bool list_opens = false;
    while (at < end && splitter->depth > 0 && !list_opens) {
        if (splitter->in_string) {
            at = pass_string(splitter, at, end);
            if (splitter->in_string)
                break;
            continue;
        }
        char byte = *at++;
        splitter->in_string = byte == '"';
        splitter->newlines += byte == '\n';
        splitter->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        list_opens = byte == '[' && splitter->depth == 2;
    }
    *cursor = at;
    bool broken = splitter->in_string && at < end;
    if (hold(splitter, from, at + broken, err) < 0)
        return -1;
    if (broken)
        return fail_cut_short(splitter, "a string is not closed on its line", err);
    if (splitter->too_large) {
        splitter->too_large = splitter->depth > 0;
        return 0;
    }
    if (list_opens && at_items(splitter))
        return open_list(splitter, false, err);
    if (splitter->depth > 0)
        return 0;
    return hand_out(splitter, splitter->had_items ? PIECE_ENVELOPE : PIECE_OBJECT, err);
}

static int read_between(struct splitter *splitter, char byte, struct error *err)
{
    bool was_in_word = splitter->in_word;
    splitter->in_word = isalnum((unsigned char)byte) || byte == '-' || byte == '+' || byte == '.';
    splitter->newlines += byte == '\n';
    /* The last three are a BOM, which files that were joined have in the middle. */
    if ((was_in_word && splitter->in_word) || (byte && strchr(" \t\r\n,\xEF\xBB\xBF", byte)))
        return 0;

    splitter->start = splitter->held.length;
    splitter->start_line = splitter->newlines + 1;
    if (byte == '{') {
        buffer_add_char(&splitter->held, byte);
        splitter->depth = 1;
        splitter->had_items = false;
        return 0;
    }
    if (byte == '[')
        return open_list(splitter, true, err);
    if (splitter->level > 0 && byte == ']') {
        close_list(splitter);
        return 0;
    }
    splitter->in_string = byte == '"';
    if (splitter->level > 0 && (splitter->in_string || splitter->in_word))
        return hand_out(splitter, PIECE_OTHER, err);
    return error_set(err, ERROR_INVALID,
                     isgraph((unsigned char)byte) ? "expected a JSON object, found '%c'"
                                                  : "expected a JSON object, found the byte 0x%02x",
                     (unsigned char)byte);
}

int splitter_feed(struct splitter *splitter, const char *data, size_t length, struct error *err)
{
    for (const char *at = data, *end = data + length; at < end;) {
        int status = 0;
        if (splitter->depth > 0) {
            status = read_object(splitter, &at, end, err);
        } else if (splitter->in_string) {
            at = pass_string(splitter, at, end);
            if (splitter->in_string && at < end)
                status = fail_cut_short(splitter, "a string is not closed on its line", err);
        } else if (*at == ' ' && !splitter->in_word) {
            while (at < end && *at == ' ')
                at++;
        } else {
            status = read_between(splitter, *at++, err);
        }
        if (status < 0)
            return -1;
    }
    return 0;
}

int splitter_finish(struct splitter *splitter, struct error *err)
{
    if (splitter->depth == 0 && splitter->level == 0)
        return 0;
    return fail_cut_short(splitter, "the text ends in the middle of a list", err);
}

void splitter_free(struct splitter *splitter)
{
    buffer_free(&splitter->held);
}
