#include "collector/decode/item.h"

#include "core/json_write.h"

static void add_text(struct buffer *out, const char *key, const char *text)
{
    if (*text)
        json_add_text(out, key, text);
}

static void add_time(struct buffer *out, const char *key, int64_t time)
{
    if (time)
        json_add_time(out, key, time);
}

static void add_reference(struct buffer *out, const char *key, const struct object_ref *ref)
{
    json_open(out, key, '{');
    add_text(out, "apiVersion", ref->api_version);
    add_text(out, "kind", ref->kind);
    add_text(out, "namespace", ref->namespace);
    add_text(out, "name", ref->name);
    add_text(out, "uid", ref->uid);
    add_text(out, "fieldPath", ref->field_path);
    buffer_add_char(out, '}');
}

void report_encode(struct buffer *out, const struct report *report)
{
    buffer_add_text(out, "{\"kind\":\"Event\"");
    json_open(out, "metadata", '{');
    add_text(out, "name", report->name);
    add_text(out, "namespace", report->namespace);
    add_text(out, "uid", report->uid);
    add_time(out, "creationTimestamp", report->created);
    buffer_add_char(out, '}');
    add_reference(out, "involvedObject", &report->object);
    add_reference(out, "related", &report->related);
    add_text(out, "type", report->type);
    add_text(out, "reason", report->reason);
    add_text(out, "action", report->action);
    add_text(out, "message", report->message);
    if (report->truncated)
        json_add_bool(out, "messageTruncated", true);
    json_open(out, "source", '{');
    add_text(out, "component", report->source_component);
    add_text(out, "host", report->source_host);
    buffer_add_char(out, '}');
    add_text(out, "reportingComponent", report->reporting_component);
    add_text(out, "reportingInstance", report->reporting_instance);
    json_add_int(out, "count", report->count);
    add_time(out, "firstTimestamp", report->first_timestamp);
    add_time(out, "lastTimestamp", report->last_timestamp);
    add_time(out, "eventTime", report->event_time);
    if (report->has_series) {
        json_open(out, "series", '{');
        json_add_int(out, "count", report->series_count);
        add_time(out, "lastObservedTime", report->last_observed);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
}
