#include "collector/client/reply.h"

#include "core/text.h"

enum { OBJECT_SIZE_LIMIT = 4 * 1024 * 1024, KEPT_CAPACITY = 16 * 1024 };

static const char too_large[] = "it is over 32 MiB";

static void pass_on(struct reply *reply, struct item *item, const char *problem)
{
    reply->sink.take(reply->sink.context, problem ? NULL : item, problem);
}

static int take_piece(void *context, const struct piece *piece, struct error *err)
{
    struct reply *reply = context;
    struct scan scan = { piece->text, piece->text + piece->length, NULL };
    struct item item;
    if (piece->level == 0) {
        if (reply->resource_version || !item_decode(&item, &scan, &reply->arena) ||
            !*item.resource_version)
            return error_set(err, ERROR_INVALID, "it is not a Kubernetes list");
        reply->resource_version = item.resource_version;
        reply->continue_token = item.continue_token;
    } else if (!reply->sink.take || piece->kind == PIECE_CUT_SHORT) {
        return 0;
    } else if (piece->kind == PIECE_TOO_LARGE) {
        pass_on(reply, NULL, too_large);
    } else {
        item_decode(&item, &scan, reply->sink.arena(reply->sink.context));
        pass_on(reply, &item, piece->kind == PIECE_OTHER ? "it is not an object" : scan.problem);
    }
    return 0;
}

/* `whole` is false for what follows the last line feed, where a broken frame was only cut short. */
static int take_line(struct reply *reply, const char *text, size_t length, bool whole,
                     struct error *err)
{
    struct scan scan = { text, text + length, NULL };
    for (scan_peek(&scan); scan.at < scan.end && !scan.problem; scan_peek(&scan)) {
        struct item item;
        if (!item_decode(&item, &scan, reply->sink.arena(reply->sink.context))) {
            if (whole)
                pass_on(reply, NULL, scan.problem);
        } else if (item.frame == FRAME_ERROR) {
            reply->error_code = item.code >= 400 && item.code < 600 ? (int)item.code : 500;
            return error_set(err, ERROR_FAILED, "%s",
                             *item.report.message ? item.report.message : "an error");
        } else {
            pass_on(reply, &item, item.frame == FRAME_NONE ? "it is not a watch frame" : NULL);
        }
    }
    return 0;
}

static void hold(struct reply *reply, const char *data, size_t length)
{
    if (!reply->overlong && reply->body.length + length > ITEM_SIZE_LIMIT) {
        reply->overlong = true;
        buffer_free(&reply->body);
        pass_on(reply, NULL, too_large);
    }
    if (!reply->overlong && length > 0)
        buffer_add(&reply->body, data, length);
}

/* A frame is a line. One that arrives whole, as most do, is decoded where it lies. */
static int take_frames(struct reply *reply, const char *at, const char *end, struct error *err)
{
    for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1) {
        size_t length = (size_t)(stop - at);
        if (reply->body.length > 0 || reply->overlong) {
            hold(reply, at, length);
            at = buffer_text(&reply->body);
            length = reply->body.length;
        }
        int status = take_line(reply, at, length, true, err);
        reply->overlong = false;
        buffer_set_length(&reply->body, 0);
        if (reply->body.capacity > KEPT_CAPACITY)
            buffer_free(&reply->body);
        if (status < 0)
            return -1;
    }
    hold(reply, at, (size_t)(end - at));
    return 0;
}

int reply_feed(struct reply *reply, const char *data, size_t length, struct error *err)
{
    struct scan start = { data, data + length, NULL };
    if (!reply->begun && scan_peek(&start) == '<')
        return error_set(err, ERROR_INVALID, "it is an HTML page");
    reply->begun |= start.at < start.end;
    if (reply->kind == REPLY_WATCH)
        return reply->sink.take ? take_frames(reply, data, data + length, err) : 0;
    if (reply->kind == REPLY_LIST) {
        reply->splitter.handle = take_piece;
        reply->splitter.context = reply;
        return splitter_feed(&reply->splitter, data, length, err);
    }
    if (reply->body.length + length > OBJECT_SIZE_LIMIT)
        return error_set(err, ERROR_TOO_LARGE, "it is over %d MiB", OBJECT_SIZE_LIMIT >> 20);
    buffer_add(&reply->body, data, length);
    return 0;
}

int reply_finish(struct reply *reply, struct error *err)
{
    if (reply->kind == REPLY_WATCH)
        return take_line(reply, buffer_text(&reply->body), reply->body.length, false, err);
    if (reply->kind == REPLY_LIST && splitter_finish(&reply->splitter, err) < 0)
        return -1;
    if (reply->kind == REPLY_LIST && !reply->resource_version)
        return error_set(err, ERROR_INVALID, "it is not a Kubernetes list");
    return 0;
}

void reply_free(struct reply *reply)
{
    buffer_free(&reply->body);
    splitter_free(&reply->splitter);
    arena_free(&reply->arena);
}
