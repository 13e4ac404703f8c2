#define ZLIB_CONST
#include "collector/dump/unpack.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"

enum {
    STEP = 32 * 1024,
    GZIP_WINDOW = 15 + 16,
    /* Events shrink 10 to 50 times. This finds a bomb long before the limit on size would. */
    RATIO_LIMIT = 200,
    RATIO_GRACE = 64 * 1024 * 1024,
};

static uint32_t unit_at(const struct unpacker *unpacker, size_t offset)
{
    const unsigned char *bytes = (const unsigned char *)unpacker->undecoded.data + offset;
    bool little = unpacker->encoding == ENCODING_UTF16LE;
    return (uint32_t)bytes[little] << 8 | bytes[!little];
}

static int decode_utf16(struct unpacker *unpacker, struct error *err)
{
    struct buffer text = { 0 };
    size_t done = 0, length = unpacker->undecoded.length;
    while (done + 2 <= length) {
        uint32_t code = unit_at(unpacker, done);
        if (code >> 10 == 0x36 && done + 4 > length)
            break;
        done += 2;
        if (code >> 10 == 0x36 && unit_at(unpacker, done) >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (unit_at(unpacker, done) & 0x3FF);
            done += 2;
        }
        utf8_add(&text, code >> 11 == 0x1B ? REPLACEMENT_CHARACTER : code);
    }
    buffer_consume(&unpacker->undecoded, done);
    int status = unpacker->handle(unpacker->context, buffer_text(&text), text.length, err);
    buffer_free(&text);
    return status;
}

/* JSON and YAML begin with ASCII, so without a BOM a zero byte gives UTF-16 away. */
static int choose_encoding(struct unpacker *unpacker, struct error *err)
{
    const char *head = buffer_text(&unpacker->undecoded);
    size_t length = unpacker->undecoded.length, bom = 0;
    unpacker->encoding = ENCODING_UTF8;
    if (length >= 4 && ((!head[0] && !head[1]) || (!head[2] && !head[3])))
        return error_set(err, ERROR_INVALID, "this is not UTF-8 or UTF-16 text");
    if (text_starts_with(head, "\xEF\xBB\xBF")) {
        bom = 3;
    } else if (text_starts_with(head, "\xFF\xFE") || text_starts_with(head, "\xFE\xFF")) {
        bom = 2;
        unpacker->encoding = *head == '\xFF' ? ENCODING_UTF16LE : ENCODING_UTF16BE;
    } else if (length >= 2 && !head[0] != !head[1]) {
        unpacker->encoding = head[0] ? ENCODING_UTF16LE : ENCODING_UTF16BE;
    }
    buffer_consume(&unpacker->undecoded, bom);
    return 0;
}

static int decode_held(struct unpacker *unpacker, struct error *err)
{
    if (unpacker->encoding == ENCODING_UNKNOWN && choose_encoding(unpacker, err) < 0)
        return -1;
    if (unpacker->encoding != ENCODING_UTF8)
        return decode_utf16(unpacker, err);
    int status = unpacker->handle(unpacker->context, buffer_text(&unpacker->undecoded),
                                  unpacker->undecoded.length, err);
    buffer_free(&unpacker->undecoded);
    return status;
}

static int decode(struct unpacker *unpacker, const char *data, size_t length, struct error *err)
{
    unpacker->unpacked += (int64_t)length;
    if (unpacker->limit && unpacker->unpacked > unpacker->limit)
        return error_set(err, ERROR_TOO_LARGE, "the content is over %" PRId64 " MiB unpacked",
                         unpacker->limit >> 20);
    if (unpacker->limit && unpacker->unpacked > MAX_OF(RATIO_GRACE, unpacker->packed * RATIO_LIMIT))
        return error_set(err, ERROR_TOO_LARGE,
                         "the content is over %d times its packed size when unpacked", RATIO_LIMIT);
    if (unpacker->encoding == ENCODING_UTF8)
        return unpacker->handle(unpacker->context, data, length, err);
    buffer_add(&unpacker->undecoded, data, length);
    return unpacker->unpacked < 4 ? 0 : decode_held(unpacker, err);
}

static int inflate_step(struct unpacker *unpacker, const char *data, size_t length,
                        struct error *err)
{
    z_stream *inflater = &unpacker->inflater;
    inflater->next_in = (const Bytef *)data;
    inflater->avail_in = (uInt)length;
    do {
        /* Tapes and some archivers pad the end with zeros. */
        for (; !unpacker->in_member && inflater->avail_in && !*inflater->next_in;
             inflater->avail_in--)
            inflater->next_in++;
        if (!unpacker->in_member && inflater->avail_in == 0)
            break;
        char out[STEP];
        inflater->next_out = (Bytef *)out;
        inflater->avail_out = sizeof out;
        int result = inflate(inflater, Z_NO_FLUSH);
        if (decode(unpacker, out, sizeof out - inflater->avail_out, err) < 0)
            return -1;
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return error_set(err, ERROR_INVALID, "the gzip data is damaged: %s",
                             inflater->msg ? inflater->msg : zError(result));
        unpacker->in_member = result != Z_STREAM_END;
        if (!unpacker->in_member)
            inflateReset(inflater);
    } while (inflater->avail_in > 0 || inflater->avail_out == 0);
    return 0;
}

static int unpack(struct unpacker *unpacker, const char *data, size_t length, struct error *err)
{
    for (size_t done = 0; done < length; done += STEP) {
        size_t step = MIN_OF(length - done, STEP);
        unpacker->packed += (int64_t)step;
        if ((unpacker->gzipped ? inflate_step : decode)(unpacker, data + done, step, err) < 0)
            return -1;
    }
    return 0;
}

static int choose_packing(struct unpacker *unpacker, struct error *err)
{
    static const struct {
        const char *magic, *name;
    } others[] = {
        { "PK\x03\x04", "zip" },
        { "\x28\xB5\x2F\xFD", "zstd" },
        { "\xFD\x37zX", "xz" },
        { "BZh9", "bzip2" },
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (memcmp(unpacker->magic, others[i].magic, sizeof unpacker->magic) == 0)
            return error_set(err, ERROR_INVALID, "this is a %s file; unpack it first",
                             others[i].name);
    if (memcmp(unpacker->magic, "\x1F\x8B", 2) == 0) {
        if (inflateInit2(&unpacker->inflater, GZIP_WINDOW) != Z_OK)
            return error_set(err, ERROR_FAILED, "zlib could not start");
        unpacker->gzipped = true;
    }
    return unpack(unpacker, unpacker->magic, unpacker->magic_length, err);
}

int unpacker_feed(struct unpacker *unpacker, const char *data, size_t length, struct error *err)
{
    for (; length > 0 && unpacker->magic_length < sizeof unpacker->magic; length--) {
        unpacker->magic[unpacker->magic_length++] = *data++;
        if (unpacker->magic_length == sizeof unpacker->magic && choose_packing(unpacker, err) < 0)
            return -1;
    }
    return unpack(unpacker, data, length, err);
}

int unpacker_finish(struct unpacker *unpacker, struct error *err)
{
    if (unpacker->magic_length < sizeof unpacker->magic && choose_packing(unpacker, err) < 0)
        return -1;
    if (unpacker->in_member)
        return error_set(err, ERROR_INVALID, "the gzip data is cut short");
    /* An odd byte may stay behind: some tools add a line feed whatever the encoding. */
    return unpacker->encoding == ENCODING_UNKNOWN ? decode_held(unpacker, err) : 0;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (unpacker->gzipped)
        inflateEnd(&unpacker->inflater);
    buffer_free(&unpacker->undecoded);
}
