#include "store/journal.h"
#include "store/write/commit.h"
#include "store/write/erase.h"
#include "store/write/writer.h"

static void tell_statuses(struct commit *commit)
{
    struct sql_rows rows = sql_query(
        commit->db, "SELECT name, mode, state, error, remedy, contact FROM cluster", NO_VALUES);
    while (sql_next(&rows))
        journal_add_status(&commit->journal, column_text(&rows, 0),
                           &(struct cluster_status){ (enum cluster_mode)column_int(&rows, 1),
                                                     (enum cluster_state)column_int(&rows, 2),
                                                     column_text(&rows, 3), column_text(&rows, 4),
                                                     column_int(&rows, 5) });
}

static void tell_active_series(struct commit *commit)
{
    struct sql_rows rows =
        sql_scan(commit->db,
                 "SELECT c.name, o.namespace, v.type, v.reason, o.kind, count(*)"
                 " FROM series s {INDEXED BY series_due} {CROSS} JOIN cluster c ON c.id = s.cluster"
                 " {CROSS} JOIN object o ON o.cluster = s.cluster AND o.id = s.object"
                 " {CROSS} JOIN variant v ON v.cluster = s.cluster AND v.id = s.variant"
                 " WHERE s.due IS NOT NULL GROUP BY 1, 2, 3, 4, 5",
                 NO_VALUES);
    while (sql_next(&rows)) {
        const struct series series = { .cluster = column_text(&rows, 0),
                                       .namespace = column_text(&rows, 1),
                                       .type = column_text(&rows, 2),
                                       .reason = column_text(&rows, 3),
                                       .object.kind = column_text(&rows, 4) };
        journal_add_tally(&commit->journal, &series, (int)column_int(&rows, 5));
    }
}

int writer_prepare(struct store *store, struct error *err)
{
    if (store->options.append_only)
        return 0;
    struct commit commit;
    commit_begin(&commit, store, SQL_WRITE);
    sql_run(
        commit.db,
        "UPDATE cluster SET state = ?1, error = '', remedy = '' WHERE mode = ?2 AND state <> ?3",
        VALUES(sql_int(STATE_CONNECTING), sql_int(MODE_WATCH), sql_int(STATE_RETIRED)));
    tell_statuses(&commit);
    tell_active_series(&commit);
    if (commit_finish(&commit, err) < 0)
        return -1;
    erase_resume(store);
    return 0;
}
